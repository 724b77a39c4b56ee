// Package join holds the joins.
//
// All of them find candidate pairs by walking the chains of a hash table, and
// hand them to a matcher, which knows what each kind of join yields. [Hash]
// builds the table from its right input; with no keys there is one chain, and
// it is a nested loop. [Lookup] builds it from each batch of its left input.
package join
