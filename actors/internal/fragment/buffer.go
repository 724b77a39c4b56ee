package fragment

import (
	"github.com/dustin/go-humanize"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/schema"
)

// leastUnreadBytes leaves room for a few of the longest rows, however little working memory a node has.
const leastUnreadBytes = 256 << 20

// CountUnread adds to the bytes of rows that wait in this node's reducers, or takes from them. Credit bounds
// those of one query; this fails when the queries of many slow clients together have too many.
func (n *Node) CountUnread(bytes int) error {
	if limit := max(n.config.NodeMemory, leastUnreadBytes); n.unread.Add(int64(bytes)) > limit && bytes > 0 {
		return schema.Errorf(schema.CodeOutOfMemory,
			"the results that this node's clients have yet to read take more than %s; read or close some", humanize.IBytes(uint64(limit)))
	}
	return nil
}

// Buffer holds a result until its client reads it: in the node's query memory while there is room, and then on disk.
type Buffer struct {
	*exec.Spool
	owner *exec.Query
}

// NewBuffer returns an empty buffer, which must be freed.
func (n *Node) NewBuffer() Buffer {
	owner := n.newBudget()
	return Buffer{Spool: owner.NewSpool(), owner: owner}
}

// Free gives back the buffer's memory and disk space.
func (b Buffer) Free() { b.owner.Close() }

func (n *Node) newBudget() *exec.Query { return n.memory.NewQuery(n.config.QueryMemory) }
