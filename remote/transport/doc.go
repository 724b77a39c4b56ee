// Package transport carries protobuf messages between Troupe processes on framed,
// pipelined TCP connections.
//
// A client calls [Dial] and needs no actor system. A node calls [Listen]; its [Server] is
// also a Proto.Actor address resolver, so that actors reach other nodes by PID.
//
// Every connection opens with a handshake that checks the protocol version and the cluster
// id, and fixes the caller's role. The role decides the closed set of messages that may
// follow: anything else ends that connection and touches nothing.
//
// A node with [Security] speaks only TLS. A caller gets a node's role by showing a node's
// certificate, and a client's by its [Login].
//
// Messages on a connection arrive in order and at most once. Those queued when a link
// between nodes breaks are lost, and both ends publish [messages.LinkDown] on their event
// stream. System messages, such as Watch, do not cross nodes.
//
// It may import schema and messages.
package transport
