// Package estimate guesses how many rows each part of a query yields, from
// table statistics. It takes values to be spread evenly and conditions to be
// independent. A wrong guess costs time, and never changes an answer.
//
// It may import planner/logical, planner/expr and schema.
package estimate
