// Package web is a node's HTTP port: health, Prometheus metrics, profiles and the console.
//
// The console is the files in static, served as they are. It has one way into the node, /api/query,
// which runs a statement in a session of the user who asks, so it can show and do nothing that SQL could not.
package web
