// Package window computes window functions over sorted rows.
//
// A partition here is a window's, not the cluster's. Each is held in memory whole
// while its rows are yielded, so the largest must fit in the query's budget.
package window
