// Package exec runs one stage of a plan over batches of column vectors.
//
// [Compile] turns a stage into a [Program], and [Program.Run] executes it for a
// [Host], which supplies the data, takes the result, and decides at every
// checkpoint whether the run goes on. Through a [Relay], the runs of a stage on
// one node pool what they send. The package knows nothing of actors.
//
// The operators that only pass rows along are here. The others have a package
// each (scan, join, group, order, window) and speak the protocol of flow.
package exec
