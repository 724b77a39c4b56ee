// Package keys numbers distinct keys from 0 up, which is the common work of
// grouping, joining and removing duplicates.
//
// Each column of a key first becomes one 64-bit word: most values are their own
// word, and the rest (strings, for one) are numbered in a dictionary. A [Table]
// is then a flat open-addressing table of words, with no pointer in it, or a
// plain array while its keys are single words that lie close together. NULL
// equals NULL here. A [Cursor] holds the scratch space, so that many can read one table.
package keys
