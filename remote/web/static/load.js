// Turns the nodes' counters into charts of the whole cluster.

import { select, sum } from "./api.js";
import { Chart } from "./chart.js";
import { find } from "./dom.js";
import { bytes, count, duration } from "./format.js";

/**
 * @typedef {import("./api.js").Fields} Fields
 * @typedef {{at: number, nodes: Fields[], buckets: Fields[]}} Reading
 */

const operations = ["read", "write", "statement"];
const names = ["reads", "writes", "statements"];
const throughput = new Chart("Requests a second", names, count);
const latency = new Chart("Latency, 95th percentile", names, duration);
const memory = new Chart("Memory", ["data", "queries"], bytes);
find("#charts").append(throughput.card, latency.card, memory.card);

/** @type {Reading | undefined} */
let last;

export async function refreshLoad() {
  const [nodes, buckets] = await Promise.all([
    select("SELECT * FROM SYS.NODE_METRICS"),
    select("SELECT * FROM SYS.LATENCIES ORDER BY up_to"),
  ]);
  const reading = { at: performance.now(), nodes, buckets };
  memory.add([sum(nodes, "data_memory"), sum(nodes, "query_memory")]);
  if (last) chartChange(last, reading);
  last = reading;
}

/**
 * @param {Reading} before
 * @param {Reading} now
 */
function chartChange(before, now) {
  const known = new Map(before.nodes.map((node) => [node.node_id, node]));
  /** A node that has just appeared or restarted adds nothing. @param {string} field */
  const growth = (field) =>
    now.nodes.reduce(
      (total, node) => total + Math.max(0, Number(node[field]) - Number((known.get(node.node_id) ?? node)[field])),
      0,
    );

  /** @param {Fields} bucket */
  const keyOf = (bucket) => `${bucket.node_id}/${bucket.operation}/${bucket.up_to}`;
  const earlier = new Map(before.buckets.map((bucket) => [keyOf(bucket), Number(bucket.requests)]));
  const histograms = operations.map((operation) =>
    now.buckets
      .filter((bucket) => bucket.operation === operation && known.has(bucket.node_id))
      .map((bucket) => ({
        upTo: Number(bucket.up_to),
        requests: Math.max(0, Number(bucket.requests) - (earlier.get(keyOf(bucket)) ?? 0)),
      })),
  );

  const seconds = (now.at - before.at) / 1000;
  throughput.add([growth("key_reads"), growth("key_writes"), requestsIn(histograms[2])].map((requests) => requests / seconds));
  latency.add(histograms.map((histogram) => percentile(histogram, 0.95)));
}

/** @typedef {{upTo: number, requests: number}[]} Histogram */

/** @param {Histogram} histogram */
const requestsIn = (histogram) => histogram.reduce((total, bucket) => total + bucket.requests, 0);

/**
 * The bound of the bucket in which a share of the requests is reached, or NaN if there were none.
 * @param {Histogram} histogram in rising order
 * @param {number} share
 */
function percentile(histogram, share) {
  let remaining = share * requestsIn(histogram);
  for (const { upTo, requests } of histogram) {
    remaining -= requests;
    if (requests > 0 && remaining <= 0) return upTo;
  }
  return Number.NaN;
}
