package window

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/group"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// sliding is an aggregate over a frame, at a constant cost for each row on average.
//
// It cuts the frame at a pivot. For each row before the pivot it keeps the
// aggregate from there to the pivot, and one more, the tail, for the rows after
// it. A frame is then one merge of two; when its start passes the pivot, the
// pivot moves to its end. Nothing is ever subtracted, so this works for MIN too.
//
// The accumulator's groups are one for each row, then the tail, the whole, and the suffixes.
type sliding struct {
	*frame
	call *group.Accumulator
	ids  []int32

	tail, whole int
	// Suffixes exist for the rows from oldest up to pivot, and the tail reaches up to end.
	oldest, pivot, end int
	// last is the value of the frame from lastStart up to end.
	last      schema.Value
	lastStart int
}

func newSliding(frame *frame, plan *messages.AggregateCall, result schema.Type) (*sliding, error) {
	call, err := group.NewAccumulator(plan, result)
	return &sliding{frame: frame, call: call}, err
}

func (s *sliding) prepare() error {
	s.call.Bind(s.window.Env)
	rows := 0
	err := s.window.eachBatch(func(batch *schema.Batch) error {
		s.ids = flow.Sequence(s.ids, rows, rows+batch.Len)
		rows += batch.Len
		return s.call.Add(batch, s.ids, rows)
	})
	if err != nil {
		return err
	}
	s.tail, s.whole = rows, rows+1
	s.call.Grow(s.whole + 1)
	s.oldest, s.pivot, s.end, s.lastStart = 0, 0, 0, -1
	return s.frame.prepare()
}

// suffix is the group for the rows from row up to the pivot.
func (s *sliding) suffix(row int) int { return s.whole + s.pivot - row }

func (s *sliding) value(at *position) (schema.Value, error) {
	start, end, err := s.around(at)
	if err != nil || start == s.lastStart && end == s.end {
		return s.last, err
	}
	s.call.Clear(s.whole)
	if start >= end {
		return s.call.Result(s.whole)
	}
	if err := s.cover(start, end); err != nil {
		return schema.Value{}, err
	}
	if start < s.pivot {
		s.call.Merge(s.whole, s.suffix(start))
	}
	s.call.Merge(s.whole, s.tail)
	s.lastStart = start
	s.last, err = s.call.Result(s.whole)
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
	if start >= s.end { // No row is shared with the last frame, so this one may well stay where it starts.
		s.oldest, s.pivot, s.end = start, start, start
		return s.cover(start, end)
	}
	s.oldest, s.pivot, s.end = start, end, end
	for row := end - 1; row >= start; row-- {
		suffix := s.suffix(row)
		s.call.Grow(suffix + 1)
		s.call.Clear(suffix)
		s.call.Merge(suffix, row)
		if row+1 < end {
			s.call.Merge(suffix, suffix-1)
		}
		if err := s.pace(row); err != nil {
			return err
		}
	}
	return nil
}

func (s *sliding) pace(row int) error {
	const rowsUnaccounted = 256 // GROUP_CONCAT may add a whole frame's worth of memory with each.
	if row%rowsUnaccounted != 0 {
		return nil
	}
	if err := s.window.account(); err != nil {
		return err
	}
	return s.window.pace(row)
}

func (s *sliding) bytes() int { return s.call.Bytes() + s.frame.bytes() }

func (s *sliding) reset() {
	s.call.Reset()
	s.frame.reset()
}
