// Package reducer is the actor that folds one query's partial results.
//
// Partitions stream batches to it. The plan's last stages (final aggregates,
// the merge of top-N lists, whatever needs all rows in one place) run inside
// it in morsels, as fragments do inside partitions. It returns credit only for
// batches that were consumed, so a slow reader slows the scans instead of
// filling memory.
package reducer
