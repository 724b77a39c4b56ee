// Package sqldriver is Troupe's driver for database/sql, over the native client.
//
//	import _ "github.com/troupe-db/troupe/remote/sqldriver"
//
//	db, err := sql.Open("troupe", "troupe://host1,host2/schema")
//
// All the connections of one sql.DB share one client.Grid, so they cost nothing, and follow failovers.
package sqldriver
