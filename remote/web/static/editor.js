// Runs what the user writes, and shows the result a screen at a time.

import { pages } from "./api.js";
import { element, find, messageOf, table } from "./dom.js";
import { count, counted, duration } from "./format.js";
import { drawPlan } from "./plan.js";

const screenRows = 50;
const explained = /^\s*EXPLAIN\b/i;

const text = /** @type {HTMLTextAreaElement} */ (find("#text"));
const language = /** @type {HTMLSelectElement} */ (find("#language"));
const [stop, previous, next] = ["#stop", "#previous", "#next"].map((id) => /** @type {HTMLButtonElement} */ (find(id)));

/** The part of one statement's result that has been read so far. */
class Result {
  /** @type {import("./api.js").Column[]} */
  columns = [];
  /** @type {import("./api.js").Row[]} */
  rows = [];
  affected = 0;
  complete = false;
  /** The first row on the screen. */
  first = 0;
  /** The time that the first screen took. */
  millis = 0;
  stopper = new AbortController();

  /** @param {string} statement */
  constructor(statement) {
    this.isPlan = explained.test(statement);
    this.pages = pages({ text: statement, oql: language.value === "OQL" }, this.stopper.signal);
  }

  /** @param {number} wanted */
  async read(wanted) {
    const began = performance.now();
    while (!this.complete && this.rows.length < wanted) {
      const page = (await this.pages.next()).value ?? { last: true };
      this.columns = page.columns ?? this.columns;
      this.rows.push(...(page.rows ?? []));
      this.affected += page.affected ?? 0;
      this.complete = page.last ?? false;
    }
    this.millis ||= performance.now() - began;
  }

  describe() {
    if (this.isPlan) return "Plan";
    if (this.columns.length === 0) return `${counted(this.affected, "row")} affected`;
    if (this.complete && this.rows.length <= screenRows) return counted(this.rows.length, "row");
    const range = `Rows ${count(this.first + 1)} to ${count(Math.min(this.first + screenRows, this.rows.length))}`;
    return this.complete ? `${range} of ${count(this.rows.length)}` : range;
  }

  draw() {
    if (this.isPlan) return drawPlan(this.rows.map(([line]) => line ?? ""));
    const columns = this.columns.map(({ name, type }) => ({
      title: element("span", "", name, element("small", "", type)),
      numeric: /^(\w*INT|DECIMAL|DOUBLE|REAL|FLOAT)/.test(type),
    }));
    const screen = this.rows.slice(this.first, this.first + screenRows);
    const cells = screen.map((row) => row.map((value) => value ?? element("i", "quiet", "NULL")));
    return columns.length > 0 ? table(columns, cells) : "";
  }
}

/** @type {Result | undefined} */
let current;

export function startEditor() {
  find("#run").addEventListener("click", () => run(chosenText()));
  find("#explain").addEventListener("click", () => run(explained.test(chosenText()) ? chosenText() : `EXPLAIN ${chosenText()}`));
  stop.addEventListener("click", () => {
    current?.stopper.abort();
    current = undefined;
    report("Stopped.", "");
  });
  previous.addEventListener("click", () => current && show(current, current.first - screenRows));
  next.addEventListener("click", () => current && show(current, current.first + screenRows));
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run(chosenText());
  });
}

function chosenText() {
  return text.value.slice(text.selectionStart, text.selectionEnd) || text.value;
}

/** @param {string} statement */
function run(statement) {
  current?.stopper.abort();
  current = new Result(statement);
  find("#answer").hidden = false;
  find("#result").replaceChildren();
  show(current, 0);
}

/**
 * @param {Result} result
 * @param {number} first
 */
async function show(result, first) {
  report("Running…", "");
  stop.disabled = false;
  try {
    await result.read(result.isPlan ? Number.POSITIVE_INFINITY : first + screenRows + 1);
  } catch (error) {
    if (result === current) report(messageOf(error), "failed");
    return;
  }
  if (result !== current) return;
  result.first = first;
  report(`${result.describe()} · ${duration(result.millis)}`, "");
  find("#result").replaceChildren(result.draw());
  stop.disabled = result.complete;
  previous.disabled = first === 0;
  next.disabled = result.isPlan || result.rows.length <= first + screenRows;
}

/**
 * Shows how things stand, with the buttons at rest.
 * @param {string} outcome
 * @param {string} className
 */
function report(outcome, className) {
  Object.assign(find("#outcome"), { textContent: outcome, className });
  stop.disabled = previous.disabled = next.disabled = true;
}
