// Package physical turns a rewritten logical tree into stages of operators.
//
// It builds from the leaves up. Each step knows how its rows are spread over the
// cluster, and rows are moved only where the next operator needs another spread.
// Where there is a choice, of index or of which rows to move, the cheapest wins.
//
// It may import the other planner packages but for the front ends, messages and schema.
package physical
