// Package security reads and writes the files with which a node proves who it is: see docs/security.md.
//
// [Issue] makes them for a whole cluster, and [Load] reads one node's. A nil *[Identity] is that of an
// open node, which has no TLS.
package security
