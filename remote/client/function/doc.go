// Package function turns a user's Go functions into code that nodes run beside their data.
// Give the same ones to every node, in node.Config.Functions or to cli.Main.
//
// [Scalar] and [OfEntry] are parts of queries. They run inside a partition's actor, so they must be quick,
// and must give the same result whenever they are given the same arguments.
//
// [OnEntry] and [OnPartition] are procedures. Each call is a transaction on a goroutine of its own,
// on the node that has the data, and may read, write, query and take its time.
//
// A function's error or panic is its caller's error, and harms nothing else.
package function
