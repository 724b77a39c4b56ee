// Package mysql serves the MySQL protocol, so that stock drivers and tools can connect to a node.
//
// It holds no data and plans nothing. Each connection opens the session that a native client would
// get, and turns commands into that client's messages, so the same rights and limits apply. The SQL is
// Troupe's; only what drivers say of their own accord (variables, SHOW, their catalog queries) is translated.
package mysql
