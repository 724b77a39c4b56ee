package join

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/keys"
	"github.com/troupe-db/troupe/schema"
)

// Hash is the hash join: it builds a table of its right input and probes that with its left.
type Hash struct {
	*matcher
	leftInput, rightInput flow.Operator
	leftKeys, rightKeys   []uint32
	// strict lists the right keys in which NULL matches nothing.
	strict []uint32
	// shared says that one table serves all the runs on this node.
	shared bool
	// sieves has an element for each key: nil, unless a scan under the left input took it.
	sieves []*flow.Sieve

	own *table
	// table is the one being probed: own, or one that another run built.
	table           *table
	builder, prober *keys.Cursor
	walk            walk
}

// NewHash returns the operator for a Join of a plan. With shared set, the right
// input is the same in every run, and is read once for each query and node.
func NewHash(step *flow.Step, left, right flow.Operator, shared bool) (*Hash, error) {
	plan := step.Plan.GetJoin()
	m, err := newMatcher(step, plan, step.InputTypes(1))
	if err != nil {
		return nil, err
	}
	j := &Hash{matcher: m, leftInput: left, rightInput: flow.Portioned(right), shared: shared}
	j.sieves = make([]*flow.Sieve, len(plan.GetKeys()))
	for i, key := range plan.GetKeys() {
		j.leftKeys, j.rightKeys = append(j.leftKeys, key.GetLeft()), append(j.rightKeys, key.GetRight())
		if key.GetNullsMatch() {
			continue
		}
		j.strict = append(j.strict, key.GetRight())
		kind, sieve := m.types[key.GetLeft()].Kind, &flow.Sieve{}
		if m.left.needsMatch() && (kind.IsExact() || kind.HasDay()) && flow.Sift(left, key.GetLeft(), sieve) {
			j.sieves[i] = sieve
		}
	}
	j.own, j.builder, j.prober = j.newTable(), keys.NewCursor(j.rightKeys), keys.NewCursor(j.leftKeys)
	return j, nil
}

func (j *Hash) newTable() *table { return newTable(j.InputTypes(1), len(j.sieves)) }

// Sift implements flow.Sifter.
func (j *Hash) Sift(column uint32, sieve *flow.Sieve) bool {
	right, _ := j.rightInput.(flow.Sifter)
	if j.shared {
		right = nil // The other runs may need the rows that this one does not.
	}
	return j.sift(column, sieve, j.leftInput, right)
}

// Produce implements flow.Operator.
func (j *Hash) Produce(out flow.Consumer) error {
	j.open(out)
	defer j.close()
	build := j.build
	if j.shared {
		build = j.buildOnce
	}
	right, err := build(j.rightInput, 0)
	switch {
	case err != nil:
		return err
	case right != nil:
		return j.joinParts(flow.Portioned(j.leftInput), right, 0)
	}
	for i, sieve := range j.sieves {
		if sieve != nil {
			j.table.sieves[i].fill(sieve)
		}
	}
	return j.probeAll(j.leftInput)
}

// build reads the right rows into the table or, if they do not fit, into the parts that it returns.
func (j *Hash) build(right flow.Operator, depth int) (parts *flow.Parts, err error) {
	j.table = j.own
	j.table.reset()
	err = right.Produce(flow.ConsumerFunc(func(batch *schema.Batch) error {
		if parts != nil {
			return parts.Consume(batch)
		}
		if j.add(batch) {
			return nil
		}
		parts = j.NewParts(j.rightKeys, depth)
		defer j.clear()
		return new(flow.Slicer).All(j.Step, j.table.rows, parts)
	}))
	if parts != nil && err == nil {
		if err = parts.Flush(); err == nil {
			return parts, nil
		}
	}
	if err != nil {
		parts.Close()
		return nil, err
	}
	for i, sieve := range j.sieves {
		if sieve != nil && depth == 0 {
			j.table.sieves[i].describe(j.table.rows.Columns[j.rightKeys[i]])
		}
	}
	return nil, nil
}

// add puts rows in the table, and reports whether there is room for more.
func (j *Hash) add(batch *schema.Batch) bool {
	j.table.add(j.builder, batch, j.strict)
	j.table.rows.AppendRows(batch, nil)
	return j.Hold(j.table.bytes())
}

// sharedTable is the outcome of the first run's build. It has no table if that failed or did not fit.
type sharedTable struct {
	done  chan struct{}
	table *table
}

// buildOnce is build for a shared table.
func (j *Hash) buildOnce(right flow.Operator, depth int) (*flow.Parts, error) {
	shared, first := flow.Shared(j.Step, func() *sharedTable { return &sharedTable{done: make(chan struct{})} })
	if first {
		defer close(shared.done)
		parts, err := j.build(right, depth)
		if parts == nil && err == nil {
			shared.table, j.own = j.own, j.newTable()
			j.Bequeath()
		}
		return parts, err
	}
	select {
	case <-shared.done:
	default:
		if err := j.Host.Await(shared.done); err != nil {
			return nil, err
		}
	}
	if j.table = shared.table; j.table == nil {
		return j.build(right, depth)
	}
	return nil, nil
}

// probeAll joins the left rows with the table.
func (j *Hash) probeAll(left flow.Operator) error {
	if j.table.rows.Len == 0 && j.left.needsMatch() {
		return nil
	}
	j.clearRightMatches()
	if err := left.Produce(j); err != nil {
		return err
	}
	return j.finishRight(j.table.rows)
}

func (j *Hash) clearRightMatches() {
	if j.right != noRows {
		j.rightMatched = flow.Extended(j.rightMatched[:0], j.table.rows.Len)
	}
}

// Consume implements flow.Consumer for the left rows.
func (j *Hash) Consume(batch *schema.Batch) error {
	j.startLeft(batch)
	if err := j.probe(batch); err != nil {
		return err
	}
	return j.finishLeft(batch)
}

func (j *Hash) probe(batch *schema.Batch) error {
	w := &j.walk
	w.start(&j.table.chains, j.prober.Find(&j.table.keys, batch))
	if !j.pairs && j.condition == nil {
		if j.left != noRows {
			flag(j.leftMatched, w.active)
		} else {
			w.flagBuilt(j.rightMatched)
		}
		return nil
	}
	for w.advance() {
		if err := j.match(side{batch, w.probing, w.aligned}, side{batch: j.table.rows, rows: w.built}); err != nil {
			return err
		}
		if !j.pairs && j.left != noRows {
			w.skip(j.leftMatched) // One match settles a row.
		}
	}
	return nil
}

func (j *Hash) clear() {
	j.own.reset()
	j.Release()
}

func (j *Hash) close() {
	for _, sieve := range j.sieves {
		if sieve != nil {
			sieve.Clear()
		}
	}
	j.table, j.walk.chains = nil, nil
	j.clear()
}
