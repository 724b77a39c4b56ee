// Package expr defines scalar expressions, from their types to their evaluation.
//
// An [Expr] is an immutable typed tree. Front ends build it with [NewCall], [Function] and [Cast], which resolve
// overloads and make every conversion explicit. The optimizer reshapes it with [Rewrite] and [Fold]. [ToProto] puts it
// in a plan, and [Compile] turns it into a [Program] that evaluates a batch of rows at a time.
//
// Each operator and function is one definition in a library_*.go file: how to type a call, and how to compute one
// value. Those that scans spend their time in also have a kernel, which computes a whole vector.
//
// The package may import schema, messages and planner/fulltext. It knows nothing of SQL text, plans or actors.
package expr
