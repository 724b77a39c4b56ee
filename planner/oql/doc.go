// Package oql binds a query in Geode's Object Query Language to the logical plan that SQL also has.
//
// OQL tells NULL from UNDEFINED, and SQL has one NULL for both. So the binder keeps beside each expression what its
// NULL stands for, and picks the plain comparison that has OQL's meaning. Typed fields thus compare just as in SQL.
// A value inside a document, whose kind only the row knows, compares by its key (expr.KeyOf), which indexes hold too.
//
// It may import planner/expr, planner/formula, planner/logical, planner/sql/lex and schema.
package oql
