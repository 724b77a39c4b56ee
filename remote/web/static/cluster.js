// Draws each node with its copies of partitions. A partition has the same place in every node's grid.

import { isTrue, select } from "./api.js";
import { element, find } from "./dom.js";
import { counted } from "./format.js";

/** @typedef {import("./api.js").Fields} Fields */

const copiesQuery = `SELECT n.node_id, n.address, n.state AS node_state, n.is_voter, p.partition_id, p.is_primary, p.state
  FROM SYS.NODES n LEFT JOIN SYS.PARTITION_STATES p ON p.node_id = n.node_id AND NOT p.is_replicated ORDER BY n.address, n.node_id`;

/** Beyond this many partitions, the cells are too small for their numbers. */
const mostNumbered = 64;

/** @type {Record<string, string>} */
const passingRoles = { MOVING: "arriving", RENTING: "leaving", LOST: "lost" };

/** The role of each cell in the last drawing, by node and partition. @type {Map<string, string>} */
let drawn = new Map();
let lastAnswer = "";

export async function refreshCluster() {
  const rows = await select(copiesQuery);
  const copies = rows.filter((row) => row.partition_id !== "");
  const nodes = [...Map.groupBy(rows, (row) => row.node_id).values()];
  const partitions = 1 + Math.max(...copies.map((copy) => Number(copy.partition_id)));
  judge(nodes, copies, partitions);
  if (JSON.stringify(rows) === lastAnswer) return;
  lastAnswer = JSON.stringify(rows);
  const before = drawn;
  drawn = new Map(copies.map((copy) => [`${copy.node_id}/${copy.partition_id}`, roleOf(copy)]));
  find("#nodes").replaceChildren(...nodes.map((node) => drawNode(node, partitions, before)));
}

/** @param {Fields} copy */
function roleOf(copy) {
  if (isTrue(copy.is_primary)) return "primary";
  return passingRoles[copy.state] ?? "backup";
}

/**
 * @param {Fields[]} copies
 * @param {number} partitions
 * @param {Map<string, string>} before
 */
function drawNode(copies, partitions, before) {
  const [{ node_id: id, address, node_state: state, is_voter: voter }] = copies;
  const roles = Array.from({ length: partitions }, (_, number) => drawn.get(`${id}/${number}`) ?? "absent");
  const cells = roles.map((role, number) => {
    const cell = element("i", `copy ${role}`, partitions <= mostNumbered && role !== "absent" ? String(number) : "");
    cell.title = `partition ${number}: ${role}`;
    cell.classList.toggle("changed", before.size > 0 && role !== (before.get(`${id}/${number}`) ?? "absent"));
    return cell;
  });
  const tally = ["primary", "backup", "arriving", "leaving", "lost"]
    .filter((role) => roles.includes(role))
    .map((role) => `${roles.filter((held) => held === role).length} ${role}`);
  const up = state === "UP";
  return element(
    "article",
    `card node ${up ? "up" : "down"}`,
    element("div", "heading", element("h3", "", address), element("span", `badge ${up ? "good" : "bad"}`, state.toLowerCase())),
    element("p", "quiet", [tally.join(", ") || "no partitions", ...(isTrue(voter) ? ["voter"] : [])].join(" · ")),
    element("div", partitions <= mostNumbered ? "copies" : "copies dense", ...cells),
  );
}

/**
 * @param {Fields[][]} nodes
 * @param {Fields[]} copies
 * @param {number} partitions
 */
function judge(nodes, copies, partitions) {
  /** @param {string[]} states */
  const having = (...states) =>
    new Set(copies.filter((copy) => states.includes(copy.state)).map((copy) => copy.partition_id)).size;
  const [lost, moving] = [having("LOST"), having("MOVING", "RENTING")];
  const down = nodes.filter(([node]) => node.node_state !== "UP").length;
  if (lost > 0) showVerdict("bad", `${counted(lost, "partition")} lost`);
  else if (moving > 0) showVerdict("busy", `Rebalancing · ${counted(moving, "partition")} to go`);
  else if (down > 0) showVerdict("busy", `All copies in place · ${counted(down, "node")} down`);
  else showVerdict("good", `Healthy · ${counted(nodes.length, "node")} · ${counted(partitions, "partition")}`);
}

/**
 * @param {"good" | "busy" | "bad"} mood
 * @param {string} text
 */
export function showVerdict(mood, text) {
  const verdict = find("#verdict");
  verdict.className = `badge ${mood}`;
  if (verdict.textContent !== text) verdict.textContent = text;
}
