// Package extract computes the keys that a row has in each kind of index that is not plain.
// It is all that tells those kinds apart in a partition: the store keeps and searches them alike.
package extract
