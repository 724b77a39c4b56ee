package window

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/group"
	"github.com/troupe-db/troupe/actors/internal/exec/keys"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// sliding is an aggregate over a frame, at a constant cost for each row on average.
//
// It works on leaves, the stretches of rows that no frame cuts, and cuts the frame
// at a pivot. For each leaf before the pivot it keeps the aggregate from there to
// the pivot, and one more, the tail, for the leaves after it. A frame is then one
// merge of two; when its start passes the pivot, the pivot moves to its end.
// Nothing is ever subtracted, so this works for MIN too.
//
// The accumulator's groups are one for each leaf, then the tail, the whole, and the suffixes.
type sliding struct {
	*frame
	call     *group.Accumulator
	distinct *firstValues // nil without DISTINCT
	// leafOf has each row's leaf, and then the number of leaves.
	leafOf []int32

	tail, whole int
	// Suffixes exist for the leaves from oldest up to pivot, and the tail reaches up to end.
	oldest, pivot, end int
	// last is the value of the frame from lastStart up to end.
	last      schema.Value
	lastStart int
}

func newSliding(frame *frame, plan *messages.AggregateCall, result schema.Type) (_ *sliding, err error) {
	s := &sliding{frame: frame}
	switch s.call, err = group.NewAccumulator(plan, result); {
	case err != nil || !plan.GetDistinct():
	case frame.start.isUnbounded():
		s.distinct = &firstValues{sliding: s, cursor: keys.NewCursor([]uint32{0, 1})}
		s.call.Admit = s.distinct.admit
	default:
		err = schema.Errorf(schema.CodeUnsupported, "DISTINCT in a window needs a frame that starts at UNBOUNDED PRECEDING")
	}
	return s, err
}

func (s *sliding) prepare() error {
	s.call.Bind(s.window.Env)
	s.numberLeaves()
	done := 0
	err := s.window.eachBatch(func(batch *schema.Batch) error {
		leaves := s.leafOf[done : done+batch.Len]
		done += batch.Len
		return s.call.Add(batch, leaves, int(leaves[len(leaves)-1])+1)
	})
	if err != nil {
		return err
	}
	s.tail = int(s.leafOf[done])
	s.whole = s.tail + 1
	s.call.Grow(s.whole + 1)
	s.oldest, s.pivot, s.end, s.lastStart = 0, 0, 0, -1
	return s.frame.prepare()
}

func (s *sliding) numberLeaves() {
	starts := s.leaves()
	s.leafOf = flow.Sequence(s.leafOf, 0, s.window.rows.Len+1)
	for row, leaf := 0, 0; starts != nil && row < len(s.leafOf); row++ {
		leaf += flow.Count(row == int(starts[leaf+1]))
		s.leafOf[row] = int32(leaf)
	}
}

// suffix is the group for the leaves from one up to the pivot.
func (s *sliding) suffix(leaf int) int { return s.whole + s.pivot - leaf }

func (s *sliding) value(at *position) (schema.Value, error) {
	start, end, err := s.around(at)
	if start, end = int(s.leafOf[start]), int(s.leafOf[end]); err != nil || start == s.lastStart && end == s.end {
		return s.last, err
	}
	if start >= end {
		s.call.Clear(s.whole)
		return s.call.Result(s.whole)
	}
	if err := s.cover(start, end); err != nil {
		return schema.Value{}, err
	}
	covering := s.tail
	if start < s.pivot {
		covering = s.whole
		s.call.Clear(s.whole)
		s.call.Merge(s.whole, s.suffix(start))
		s.call.Merge(s.whole, s.tail)
	}
	s.lastStart = start
	s.last, err = s.call.Result(covering)
	return s.last, err
}

// cover makes the suffixes and the tail reach from start to end.
func (s *sliding) cover(start, end int) error {
	if start < s.oldest || start > s.pivot || end < s.end {
		return s.movePivot(start, end)
	}
	for ; s.end < end; s.end++ {
		s.call.Merge(s.tail, s.end)
		if err := s.pace(s.end); err != nil {
			return err
		}
	}
	return nil
}

func (s *sliding) movePivot(start, end int) error {
	s.call.Clear(s.tail)
	if start >= s.end { // No leaf is shared with the last frame, so this one may well stay where it starts.
		s.oldest, s.pivot, s.end = start, start, start
		return s.cover(start, end)
	}
	s.oldest, s.pivot, s.end = start, end, end
	for leaf := end - 1; leaf >= start; leaf-- {
		suffix := s.suffix(leaf)
		s.call.Grow(suffix + 1)
		s.call.Clear(suffix)
		s.call.Merge(suffix, leaf)
		if leaf+1 < end {
			s.call.Merge(suffix, suffix-1)
		}
		if err := s.pace(leaf); err != nil {
			return err
		}
	}
	return nil
}

func (s *sliding) pace(leaf int) error {
	const leavesUnaccounted = 256 // GROUP_CONCAT may add a whole frame's worth of memory with each.
	if leaf%leavesUnaccounted != 0 {
		return nil
	}
	if err := s.window.account(); err != nil {
		return err
	}
	return s.window.Host.Checkpoint()
}

func (s *sliding) bytes() int {
	return s.call.Bytes() + s.frame.bytes() + s.distinct.bytes() + 4*len(s.leafOf)
}

func (s *sliding) reset() {
	s.leafOf = s.leafOf[:0]
	s.call.Reset()
	s.distinct.reset()
	s.frame.reset()
}
