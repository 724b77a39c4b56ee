// Package flow is the protocol that all operators speak.
//
// An [Operator] is a straight-line loop that pushes batches to a [Consumer]. An
// error unwinds the whole loop; that is also how a consumer stops it early.
// Every loop that may run long calls [Host.Checkpoint] between batches.
//
// An operator tree is built once and run many times, by one goroutine at a
// time. It keeps its buffers from run to run, and nothing else.
package flow
