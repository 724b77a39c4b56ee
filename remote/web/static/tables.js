// Lists the tables with their sizes, indexes and skew.

import { isTrue, select, sum } from "./api.js";
import { element, find, shape, table } from "./dom.js";
import { bytes, count } from "./format.js";

/** @typedef {import("./api.js").Fields} Fields */

const sizesQuery = `SELECT schema_name, table_name, partition_id, SUM(bytes) AS bytes,
  SUM(CASE WHEN is_primary THEN row_count ELSE 0 END) AS row_count FROM SYS.TABLE_SIZES GROUP BY schema_name, table_name, partition_id`;

const columns = [
  { title: "Table" },
  { title: "Rows", numeric: true },
  { title: "Memory, all copies", numeric: true },
  { title: "Rows by partition" },
  { title: "Skew", numeric: true },
  { title: "Indexes" },
];

/** @param {Fields} record */
const nameOf = (record) => `${record.schema_name}.${record.table_name}`;

export async function refreshTables() {
  const [tables, sizes, indexes, [{ total }]] = await Promise.all([
    select("SELECT * FROM SYS.TABLES ORDER BY schema_name, table_name"),
    select(sizesQuery).then((records) => Map.groupBy(records, nameOf)),
    select("SELECT * FROM SYS.INDEXES").then((records) => Map.groupBy(records, nameOf)),
    select("SELECT MAX(partition_id) AS total FROM SYS.PARTITION_STATES"),
  ]);
  const rows = tables.map((record) => {
    const parts = sizes.get(nameOf(record)) ?? [];
    const spread =
      record.cache_mode === "REPLICATED" ? [element("span", "quiet", "on every node"), ""] : drawSpread(parts, Number(total));
    const chips = element("div", "chips", ...(indexes.get(nameOf(record)) ?? []).map(drawIndex));
    return [element("b", "", nameOf(record)), count(sum(parts, "row_count")), bytes(sum(parts, "bytes")), ...spread, chips];
  });
  find("#table-list").replaceChildren(rows.length > 0 ? table(columns, rows) : element("p", "quiet", "There are no tables yet."));
}

/**
 * Skew is the rows of the fullest partition over those of the average one.
 * @param {Fields[]} parts
 * @param {number} partitions
 */
function drawSpread(parts, partitions) {
  const most = Math.max(0, ...parts.map((part) => Number(part.row_count)));
  if (most === 0) return ["", ""];
  const bars = parts.map((part) => {
    const height = Number(part.row_count) / most;
    const label = shape("title", {}, `partition ${part.partition_id}: ${count(Number(part.row_count))}`);
    return shape("rect", { x: part.partition_id, y: 1 - height, width: 0.75, height }, label);
  });
  return [
    shape("svg", { class: "spread", viewBox: `0 0 ${partitions} 1`, preserveAspectRatio: "none" }, ...bars),
    `${((most * partitions) / sum(parts, "row_count")).toFixed(2)}×`,
  ];
}

/** @param {Fields} index */
function drawIndex(index) {
  const kind = isTrue(index.is_pk) ? "key" : isTrue(index.is_unique) ? "unique" : index.index_type.toLowerCase();
  const chip = element("span", "chip", element("span", "quiet", isTrue(index.is_ready) ? kind : "building"), ` ${index.columns}`);
  chip.title = index.index_name;
  return chip;
}
