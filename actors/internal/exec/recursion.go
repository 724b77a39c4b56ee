package exec

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/keys"
	"github.com/troupe-db/troupe/schema"
)

// recursion runs a recursive CTE. It yields rows as it finds them, so a LIMIT above can end an endless one.
type recursion struct {
	*flow.Step
	seed, again flow.Operator
	out         flow.Consumer
	// last holds the rows of the round before, and next takes those of this one.
	last, next *Spool

	// cursor is nil unless repeated rows are dropped.
	cursor  *keys.Cursor
	yielded keys.Table
	picker  flow.Picker
}

func newRecursion(step *flow.Step) *recursion {
	r := &recursion{Step: step}
	if step.Plan.GetRecursion().GetDistinct() {
		columns := make([]uint32, len(step.Types))
		for i := range columns {
			columns[i] = uint32(i)
		}
		r.cursor = keys.NewCursor(columns)
	}
	return r
}

func (r *recursion) Produce(out flow.Consumer) error {
	r.out, r.last, r.next = out, r.NewSpool(), r.NewSpool()
	defer r.close()
	for round := r.seed; ; round = r.again {
		if err := round.Produce(r); err != nil || r.next.Rows() == 0 {
			return err
		}
		r.last.Close()
		r.last, r.next = r.next, r.last
	}
}

func (r *recursion) Consume(batch *schema.Batch) error {
	if r.cursor != nil {
		_, fresh := r.cursor.Add(&r.yielded, batch)
		if err := r.Require(r.yielded.Bytes(), "the result of a recursive UNION"); len(fresh) == 0 || err != nil {
			return err
		}
		batch = r.picker.Gather(batch, fresh)
	}
	if err := r.next.Append(batch); err != nil {
		return err
	}
	return r.out.Consume(batch)
}

func (r *recursion) close() {
	r.last.Close()
	r.next.Close()
	r.last, r.next = nil, nil
	r.yielded.Reset()
	r.Release()
}

type workTable struct{ of *recursion }

func (w workTable) Produce(out flow.Consumer) error { return w.of.Drain(w.of.last.Reader(), out) }
