// Package joinorder picks the order of a query's joins, so that the rows between
// them are few and seldom move. It tries every order of a handful of relations,
// and past that repeatedly makes the smallest join in sight. It also adds the
// joins that make an aggregate or a window cheaper.
//
// It may import planner/internal/estimate, planner/logical and planner/expr.
package joinorder
