// Package plancheck holds only specs. They show that statistics, placement,
// indexes and the choice of rules never change an answer.
//
// A real cluster plans small tables in only a few ways. Here the planner is told
// made-up statistics, so that a few rows go through every broadcast, repartition
// and lookup that it knows, and SQLite says what must come out.
package plancheck
