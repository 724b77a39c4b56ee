// Lists the running queries, each with a button that kills it.

import { ownMark, select } from "./api.js";
import { element, find, messageOf, table } from "./dom.js";
import { duration } from "./format.js";

const runningQuery = `SELECT q.query_id, q.sql, q.state, q.duration, n.address
  FROM SYS.SQL_QUERIES q JOIN SYS.NODES n ON n.node_id = q.origin_node_id ORDER BY q.start_time`;

const columns = [
  { title: "Statement" },
  { title: "Node" },
  { title: "State" },
  { title: "Time", numeric: true },
  { title: "", numeric: true },
];

export async function refreshRunning() {
  const rows = (await select(runningQuery))
    .filter((query) => !query.sql.startsWith(ownMark))
    .map((query) => [
      element("code", "", query.sql),
      query.address,
      query.state.toLowerCase(),
      duration(Number(query.duration)),
      killButton(query.query_id),
    ]);
  const list = find("#running-list");
  if (list.querySelector("button:active")) return; // Replacing a button that is being pressed would lose the click.
  list.replaceChildren(rows.length > 0 ? table(columns, rows) : element("p", "quiet", "No query is running."));
}

/** @param {string} id */
function killButton(id) {
  const button = element("button", "danger", "Kill");
  button.addEventListener("click", async () => {
    button.disabled = true;
    find("#kill-problem").textContent = await select(`KILL QUERY '${id}'`).then(() => "", messageOf);
  });
  return button;
}
