package fragment

import "github.com/troupe-db/troupe/actors/internal/exec"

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
