// Runs statements on the node that served the page.

/**
 * @typedef {{name: string, type: string}} Column
 * @typedef {(string | null)[]} Row
 * @typedef {{columns?: Column[], rows?: Row[], affected?: number, error?: string, last?: boolean}} Page
 * @typedef {Record<string, string>} Fields
 */

/** Begins the console's own statements, so that it can leave them out of what it shows. */
export const ownMark = "/* console */";

const patienceMillis = 10_000;

/**
 * Yields the pages of a result. The node makes them only as fast as they are taken.
 * @param {{text: string, oql?: boolean}} question
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Page, void>}
 */
export async function* pages(question, signal) {
  const headers = { "Content-Type": "application/json" };
  // A relative address would inherit a user name and password from the page's, which fetch refuses.
  const response = await fetch(`${location.origin}/api/query`, {
    method: "POST",
    headers,
    body: JSON.stringify(question),
    signal,
  });
  if (!response.ok || !response.body) throw new Error(await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      /** @type {Page} */
      const page = JSON.parse(line);
      if (page.error) throw new Error(page.error);
      yield page;
      if (page.last) return;
    }
  }
  throw new Error("The result was cut short.");
}

/**
 * Returns a small result, each row by its column names in lower case. NULL is empty.
 * @param {string} text
 */
export async function select(text) {
  /** @type {Fields[]} */
  const records = [];
  /** @type {Column[]} */
  let columns = [];
  for await (const page of pages({ text: `${ownMark} ${text}` }, AbortSignal.timeout(patienceMillis))) {
    columns = page.columns ?? columns;
    for (const row of page.rows ?? []) {
      records.push(Object.fromEntries(columns.map((column, i) => [column.name.toLowerCase(), row[i] ?? ""])));
    }
  }
  return records;
}

/** @param {string} value */
export const isTrue = (value) => value.toLowerCase() === "true";

/** @type {(records: Fields[], field: string) => number} */
export const sum = (records, field) => records.reduce((total, record) => total + Number(record[field]), 0);
