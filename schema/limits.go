package schema

import "time"

// Input past one of these limits fails with CodeLimit, in a message that names it.
const (
	// MaxStatementBytes bounds the text of one statement.
	MaxStatementBytes = 4 << 20
	// MaxNesting bounds the depth of expressions and documents, since a stack overflow cannot be recovered.
	MaxNesting = 1000
	// MaxOperators bounds the operators in one expression, for the same reason.
	MaxOperators = 20_000
	// MaxRelations bounds the tables and query blocks of one statement, with those of its views and CTEs.
	MaxRelations = 4000
	// MaxExpansion bounds the terms that views, CTEs and repeated operands add to a statement, which can grow exponentially.
	MaxExpansion = 1_000_000
	// MaxParameters bounds the arguments of one statement.
	MaxParameters = 65_535
	// MaxClauseItems bounds a select list, GROUP BY and ORDER BY, and a query's aggregates and window functions.
	MaxClauseItems = 4096
	// MaxGroupingSets bounds the sets that ROLLUP, CUBE and GROUPING SETS make.
	MaxGroupingSets = 4096
	// MaxIndexes bounds the indexes of a table.
	MaxIndexes = 256
	// MaxIndexEntries bounds the elements of one row that an index iterates over. A row with more is tested by every query that uses it.
	MaxIndexEntries = 1 << 16
	// MaxUnnestingSteps bounds the operators copied and rewritten to turn a statement's subqueries into joins.
	MaxUnnestingSteps = 30_000
	// MaxKeyBytes bounds the packed key columns of a row.
	MaxKeyBytes = 64 << 10
	// MaxEntryBytes bounds a packed row.
	MaxEntryBytes = 16 << 20
	// MaxComputedBytes bounds the strings that one function makes for one batch of rows.
	MaxComputedBytes = 256 << 20
	// MaxColumns bounds the columns of a table.
	MaxColumns = 1000
	// MaxPartitions bounds the partitions of a cluster.
	MaxPartitions = 1024
	// MaxDecimalDigits bounds a decimal's digits, on both sides of the point together.
	MaxDecimalDigits = 1000
	// MaxSpillBytes bounds what one query writes to one node's disk, so that an endless one cannot fill it.
	MaxSpillBytes = 32 << 30
	// MaxFrameBytes bounds one message on the network. It has room for several of the largest entries.
	MaxFrameBytes = 128 << 20
	// MaxMessageParts bounds the messages within one from a client, since an empty one decodes to a hundred times its size.
	MaxMessageParts = 1 << 20
	// MaxReplyBytes bounds the entries that one request reads from one partition, so that they fit a frame.
	MaxReplyBytes = MaxFrameBytes / 2
	// MaxConnections bounds the clients connected to one node.
	MaxConnections = 10_000
	// MaxHandshakes bounds the connections to one node that have yet to say who they are. Others wait their turn.
	MaxHandshakes = 1024
	// MaxUserNameBytes and MaxPasswordBytes keep a login within a handshake.
	MaxUserNameBytes, MaxPasswordBytes = 128, 1024
	// MaxWaitingRequests bounds one connection's requests to open caches or to manage the cluster.
	MaxWaitingRequests = 1024
	// MaxOpenCursors bounds the statements that one connection has running or unread.
	MaxOpenCursors = 4096
	// MaxSessions bounds the sessions, and so the transactions, of one connection.
	MaxSessions = 4096
	// MaxPreparedStatements bounds the statements that one MySQL connection has prepared.
	MaxPreparedStatements = 4096
	// MaxResultRowBytes bounds one row of a result, so that its page fits a frame.
	MaxResultRowBytes = 64 << 20
)

// The bounds of a transaction.
const (
	// MaxTransactionBytes bounds the writes of an explicit transaction, which fails with CodeLimit past it.
	// A statement that commits by itself is bounded only by the nodes' memory.
	MaxTransactionBytes = 64 << 20
	// MaxTransactionIdle is how long a transaction may lie unused. It is then rolled back, with CodeTimeout.
	MaxTransactionIdle = 30 * time.Second
	// MaxLockWait is how long a request waits for a lock or a silent partition, before a retryable error.
	MaxLockWait = 30 * time.Second
	// ChangeChunkBytes is the size at which a statement's writes are cut into messages and log records.
	ChangeChunkBytes = 1 << 20
)

// The bounds of continuous queries.
const (
	// WatchWindow is how long a partition keeps a watched table's events. A watcher further behind gets CodeWatchBehind.
	WatchWindow = 5 * time.Minute
	// WatchWindowBytes bounds the events that one partition keeps of one table.
	WatchWindowBytes = 8 << 20
	// MaxWatches bounds the watches that wait at one partition.
	MaxWatches = 4096
	// MaxWatchConditionBytes bounds the text of a watch's condition, which partitions compile between requests.
	MaxWatchConditionBytes = 16 << 10
)

// BatchRows is the size at which producers cut batches: large enough to hide the
// cost of a call, small enough that a few columns stay in the processor's cache.
const BatchRows = 4096

// DefaultPageRows is the size of a cursor's pages unless the caller picks one.
const DefaultPageRows = 1024

// MaxPageRows is the size of a page for a caller that picks a larger one.
const MaxPageRows = 1 << 16

// MaxCursorIdle is how long a result may lie unread. It is then closed, with CodeUnknownCursor.
const MaxCursorIdle = 5 * time.Minute

// The bounds of text queries.
const (
	// MaxTextWordBytes is how much of a word counts, and bounds a pattern for words.
	MaxTextWordBytes = 255
	// MaxTextWords bounds the words of a query, with those of its phrases.
	MaxTextWords = 1024
	// MaxTextPatterns bounds a query's wildcards, regular expressions, ranges and fuzzy words. Each may stand for any number of words.
	MaxTextPatterns = 32
	// MaxTextDepth bounds a query's nested parentheses.
	MaxTextDepth = 32
	// MaxTextSlop bounds how far a phrase's words may be out of place.
	MaxTextSlop = 1000
)
