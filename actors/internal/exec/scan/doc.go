// Package scan reads tables through the store's cursors.
//
// A [Reader] narrows each block before it decodes anything: first by the
// comparisons that the store can test on packed data, then by the sieves of
// operators above, then by the remaining filters, each of which decodes only its
// own columns. The output columns are decoded last, for the rows that are left.
package scan
