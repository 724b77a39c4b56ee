package join

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/spill"
	"github.com/troupe-db/troupe/schema"
)

// joinParts splits the left rows as the right ones were split, joins each pair of parts, and closes them.
func (j *Hash) joinParts(leftRows flow.Operator, right *flow.Parts, depth int) error {
	defer right.Close()
	left := j.NewParts(j.leftKeys, depth)
	defer left.Close()
	if err := leftRows.Produce(left); err != nil {
		return err
	}
	if err := left.Flush(); err != nil {
		return err
	}
	total := 0
	for _, part := range right.Spools {
		total += part.Rows()
	}
	for i, part := range right.Spools {
		var err error
		switch {
		case left.Spools[i].Rows() == 0 && j.right.needsMatch():
		case part.Rows() > total/2: // Most rows have one key, which no hash will split.
			err = j.joinInChunks(left.Spools[i], part)
		default:
			err = j.joinPart(j.Replay(left.Spools[i]), j.Replay(part), depth+1)
		}
		if err != nil {
			return err
		}
		left.Spools[i].Close()
		part.Close()
	}
	return nil
}

func (j *Hash) joinPart(left, right flow.Operator, depth int) error {
	parts, err := j.build(right, depth)
	switch {
	case err != nil:
		return err
	case parts != nil:
		return j.joinParts(left, parts, depth)
	default:
		return j.probeAll(left)
	}
}

// joinInChunks reads all the left rows again for each tableful of right ones.
func (j *Hash) joinInChunks(left, right *spill.Spool) error {
	var matched bitmap
	if j.left != noRows {
		matched = make(bitmap, left.Rows()/64+1)
	}
	chunks := right.Reader()
	for last := false; !last; {
		j.table.reset()
		for room := true; room && !last; {
			batch, err := chunks.Next()
			if err == nil {
				err = j.Host.Checkpoint()
			}
			if err != nil {
				return err
			}
			last = batch == nil
			room = !last && j.add(batch)
		}
		if err := j.joinChunk(left, matched, last); err != nil {
			return err
		}
	}
	return nil
}

// joinChunk probes the table. Matched remembers the left rows' matches until the last chunk.
func (j *Hash) joinChunk(left *spill.Spool, matched bitmap, last bool) error {
	j.clearRightMatches()
	first := 0
	err := j.Drain(left.Reader(), flow.ConsumerFunc(func(batch *schema.Batch) error {
		j.startLeft(batch)
		if err := j.probe(batch); err != nil || j.left == noRows {
			return err
		}
		matched.merge(first, j.leftMatched)
		if first += batch.Len; !last {
			return nil
		}
		return j.finishLeft(batch)
	}))
	if err != nil {
		return err
	}
	return j.finishRight(j.table.rows)
}

type bitmap []uint64

// merge sets each flag and the bit for it, counted from first, if either is set.
func (b bitmap) merge(first int, flags []bool) {
	for i, set := range flags {
		word, bit := &b[(first+i)/64], (first+i)%64
		*word |= uint64(flow.Count(set)) << bit
		flags[i] = *word>>bit&1 != 0
	}
}
