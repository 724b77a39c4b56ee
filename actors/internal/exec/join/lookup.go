package join

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/keys"
	"github.com/troupe-db/troupe/actors/internal/exec/scan"
	"github.com/troupe-db/troupe/schema"
)

// Lookup is the join that finds the right rows by primary key or by index. It
// chains each left batch by key, so a key that repeats is looked up once.
type Lookup struct {
	*matcher
	input  flow.Operator
	right  *scan.Reader
	strict []uint32

	cursor *keys.Cursor
	chains chains
	walk   walk
	// wanted lists the keys to look up, which lie in values; ids has the number of each.
	wanted []schema.Row
	values schema.Row
	ids    []int32
	found  []int32
}

// NewLookup returns the operator for a LookupJoin of a plan.
func NewLookup(step *flow.Step, input flow.Operator, catalog *schema.Catalog) (*Lookup, error) {
	plan := step.Plan.GetLookupJoin()
	right, err := scan.NewReader(step, plan.GetScan(), catalog)
	if err != nil {
		return nil, err
	}
	m, err := newMatcher(step, plan, right.EmittedTypes())
	return &Lookup{matcher: m, input: input, right: right, strict: plan.GetKeys(), cursor: keys.NewCursor(plan.GetKeys())}, err
}

// Sift implements flow.Sifter.
func (j *Lookup) Sift(column uint32, sieve *flow.Sieve) bool {
	return j.sift(column, sieve, j.input, j.right)
}

// Produce implements flow.Operator.
func (j *Lookup) Produce(out flow.Consumer) error {
	j.open(out)
	defer j.right.Close()
	return j.input.Produce(j)
}

// Consume implements flow.Consumer.
func (j *Lookup) Consume(batch *schema.Batch) error {
	j.startLeft(batch)
	if j.chain(batch); len(j.wanted) > 0 && j.right.Prepare() {
		if err := j.right.Find(j.wanted); err != nil {
			return err
		}
		if err := j.Drain(j.right, flow.ConsumerFunc(func(right *schema.Batch) error { return j.probe(batch, right) })); err != nil {
			return err
		}
	}
	return j.finishLeft(batch)
}

// chain links the left rows, and lists their distinct keys.
func (j *Lookup) chain(batch *schema.Batch) {
	j.chains.reset()
	j.chains.add(j.cursor, batch, j.strict)
	j.wanted, j.ids = j.wanted[:0], j.ids[:0]
	j.values = slices.Grow(j.values[:0], len(j.strict)*j.chains.keys.Len())
	for id, row := range j.chains.heads[1:] {
		if row == endOfChain {
			continue
		}
		start := len(j.values)
		for _, column := range j.strict {
			j.values = append(j.values, batch.Columns[column].Value(int(row)))
		}
		if key := j.values[start:]; j.right.Fit(key) {
			j.wanted, j.ids = append(j.wanted, key), append(j.ids, int32(id))
		}
	}
}

func (j *Lookup) probe(left, right *schema.Batch) error {
	j.found = schema.Sized(j.found, right.Len)
	for row := range j.found {
		j.found[row] = j.ids[j.right.Origin(row)]
	}
	w := &j.walk
	if w.start(&j.chains, j.found); !j.pairs && j.condition == nil {
		w.flagBuilt(j.leftMatched)
		return nil
	}
	for w.advance() {
		if err := j.match(side{batch: left, rows: w.built}, side{right, w.probing, w.aligned}); err != nil {
			return err
		}
	}
	return nil
}
