// Package access decides who a client is, and what it may do.
//
// A [Doorkeeper] turns a name and a password into a [Caller]. Every way into a node opens its
// session with one, and the session shows it each message (messages.go). What a statement or a
// definition touches is known only later, so the Caller travels in the request's context to the
// two places where that is: where a plan starts to run, and where the catalog is edited.
//
// Rights are read from the latest catalog at each request, so a REVOKE reaches open connections.
// A nil *Caller may do everything: it stands for the node itself, or for a client of an open node.
//
// It may import schema and messages.
package access
