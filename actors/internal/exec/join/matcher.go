package join

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// leftover says which rows of one side a join yields by themselves, once all their pairs are known.
type leftover uint8

const (
	noRows leftover = iota
	matchedRows
	unmatchedRows
	markedRows
)

// rules is what a kind of join yields.
type rules struct {
	pairs       bool
	left, right leftover
}

func rulesOf(kind messages.Operator_JoinKind) rules {
	return [...]rules{
		messages.Operator_JOIN_KIND_INNER:      {pairs: true},
		messages.Operator_JOIN_KIND_LEFT:       {pairs: true, left: unmatchedRows},
		messages.Operator_JOIN_KIND_RIGHT:      {pairs: true, right: unmatchedRows},
		messages.Operator_JOIN_KIND_FULL:       {pairs: true, left: unmatchedRows, right: unmatchedRows},
		messages.Operator_JOIN_KIND_SEMI:       {left: matchedRows},
		messages.Operator_JOIN_KIND_ANTI:       {left: unmatchedRows},
		messages.Operator_JOIN_KIND_RIGHT_SEMI: {right: matchedRows},
		messages.Operator_JOIN_KIND_RIGHT_ANTI: {right: unmatchedRows},
		messages.Operator_JOIN_KIND_MARK:       {left: markedRows},
	}[kind]
}

// needsMatch reports whether a row without a match is of no use.
func (l leftover) needsMatch() bool { return l == noRows || l == matchedRows }

// side is some rows of one input.
type side struct {
	batch *schema.Batch
	// rows picks from the batch, unless whole is set.
	rows  []int32
	whole bool
}

// matcher turns candidate pairs into a join's output.
type matcher struct {
	*flow.Step
	rules
	condition *flow.Expression // nil for true
	emit      []uint32
	out       flow.Consumer
	// leftMatched and rightMatched flag the rows that have a match, where the rules care.
	leftMatched, rightMatched []bool

	// joined has the left columns, the right ones and the mark. Only those in use are filled in.
	joined    schema.Batch
	vectors   []schema.Vector
	types     []schema.Type
	leftWidth int
	picker    flow.Picker
	rows      []int32
}

// joinPlan is what the plans of both kinds of join have in common.
type joinPlan interface {
	GetKind() messages.Operator_JoinKind
	GetCondition() *messages.Expr
	GetEmit() []uint32
}

func newMatcher(step *flow.Step, plan joinPlan, right []schema.Type) (*matcher, error) {
	left := step.InputTypes(0)
	m := &matcher{Step: step, rules: rulesOf(plan.GetKind()), emit: plan.GetEmit(), leftWidth: len(left)}
	m.types = append(append(left, right...), schema.TypeOf(schema.Boolean))
	m.vectors, m.joined.Columns = make([]schema.Vector, len(m.types)), make([]*schema.Vector, len(m.types))
	var err error
	m.condition, err = flow.CompileOptional(plan.GetCondition())
	return m, err
}

func (m *matcher) open(out flow.Consumer) {
	m.out = out
	m.condition.Bind(m.Env)
}

// sift passes a sieve for an output column to its side, unless the other side's result depends on the rows dropped.
func (m *matcher) sift(column uint32, sieve *flow.Sieve, left flow.Operator, right flow.Sifter) bool {
	switch position := int(m.emit[column]); {
	case position < m.leftWidth:
		return m.right == noRows && flow.Sift(left, uint32(position), sieve)
	case position < len(m.types)-1:
		return m.left == noRows && right != nil && right.Sift(uint32(position-m.leftWidth), sieve)
	default:
		return false
	}
}

func (m *matcher) startLeft(batch *schema.Batch) {
	if m.left != noRows {
		m.leftMatched = flow.Extended(m.leftMatched[:0], batch.Len)
	}
}

// match tests candidate pairs, whose rows it may overwrite, and yields or notes the matches.
func (m *matcher) match(left, right side) error {
	if m.condition != nil {
		passed, err := m.condition.Select(m.join(m.condition.Columns, left, right, len(left.rows)))
		if err != nil {
			return err
		}
		left.keep(passed)
		right.keep(passed)
	}
	if m.left != noRows {
		flag(m.leftMatched, left.rows)
	}
	if m.right != noRows {
		flag(m.rightMatched, right.rows)
	}
	if !m.pairs {
		return m.Host.Checkpoint()
	}
	return m.yield(left, right, len(left.rows))
}

// finishLeft yields what the rules want of a left batch whose pairs have all been matched.
func (m *matcher) finishLeft(batch *schema.Batch) error {
	switch m.left {
	case noRows:
		return nil
	case markedRows:
		mark := &m.vectors[len(m.vectors)-1]
		mark.Resize(schema.TypeOf(schema.Boolean), batch.Len)
		for i, matched := range m.leftMatched {
			mark.Ints[i] = int64(flow.Count(matched))
		}
		return m.yield(side{batch: batch, whole: true}, side{}, batch.Len)
	default:
		m.rows = flow.Where(m.rows, m.leftMatched, m.left == matchedRows)
		return m.yield(side{batch, m.rows, len(m.rows) == batch.Len}, side{}, len(m.rows))
	}
}

// finishRight is finishLeft for all the right rows.
func (m *matcher) finishRight(rows *schema.Batch) error {
	for first := 0; m.right != noRows && first < rows.Len; first += schema.BatchRows {
		m.rows = flow.Where(m.rows, m.rightMatched[first:min(first+schema.BatchRows, rows.Len)], m.right == matchedRows)
		for i := range m.rows {
			m.rows[i] += int32(first)
		}
		if err := m.yield(side{}, side{batch: rows, rows: m.rows}, len(m.rows)); err != nil {
			return err
		}
	}
	return nil
}

func (m *matcher) yield(left, right side, rows int) error {
	if rows == 0 {
		return m.Host.Checkpoint()
	}
	return m.Push(m.picker.Columns(m.join(m.emit, left, right, rows), m.emit), m.out)
}

// join fills in the given columns of joined. A side without a batch is all NULL.
func (m *matcher) join(columns []uint32, left, right side, rows int) *schema.Batch {
	m.joined.Len = rows
	for _, column := range columns {
		from, position, v := left, int(column), &m.vectors[column]
		if position >= m.leftWidth {
			from, position = right, position-m.leftWidth
		}
		switch {
		case int(column) == len(m.vectors)-1: // The mark is ready.
		case from.batch == nil:
			v.Fill(m.types[column], schema.Value{}, rows)
		case from.whole:
			v = from.batch.Columns[position]
		default:
			v.Gather(from.batch.Columns[position], from.rows)
		}
		m.joined.Columns[column] = v
	}
	return &m.joined
}

func (s *side) keep(positions []int32) {
	s.whole = s.whole && len(positions) == len(s.rows)
	for i, position := range positions {
		s.rows[i] = s.rows[position]
	}
	s.rows = s.rows[:len(positions)]
}

func flag(flags []bool, rows []int32) {
	for _, row := range rows {
		flags[row] = true
	}
}
