package metrics

// Storage sums up a node's copies of partitions.
type Storage struct {
	// Reads and Writes count the requests by key that they have received.
	Reads, Writes int64
	// Bytes is the memory that they take, and Limit the size at which they may no longer grow.
	Bytes, Limit int64
	// Queued is the number of messages in their mailboxes.
	Queued int64
	// Lag is the most log entries by which a backup is behind a primary on this node.
	Lag int64
}

// TableSize is the part of a table that lies in one copy of a partition.
type TableSize struct {
	Schema, Table string
	Partition     int
	Primary       bool
	Rows, Bytes   int64
}

// Work sums up the queries that run on a node.
type Work struct {
	// Open is the number that hold anything, and Bytes their working memory.
	Open, Bytes int64
	// Spilled is the bytes that they have written to disk since the node started.
	Spilled int64
}
