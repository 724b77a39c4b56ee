package exec_test

import (
	"fmt"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

const (
	inner     = messages.Operator_JOIN_KIND_INNER
	leftOuter = messages.Operator_JOIN_KIND_LEFT
	right     = messages.Operator_JOIN_KIND_RIGHT
	full      = messages.Operator_JOIN_KIND_FULL
	semi      = messages.Operator_JOIN_KIND_SEMI
	anti      = messages.Operator_JOIN_KIND_ANTI
	rightSemi = messages.Operator_JOIN_KIND_RIGHT_SEMI
	rightAnti = messages.Operator_JOIN_KIND_RIGHT_ANTI
	mark      = messages.Operator_JOIN_KIND_MARK
)

// joinCase joins rows of (id, key) on the key and yields their ids. With a condition, a third of the pairs fail it.
type joinCase struct {
	kind                         messages.Operator_JoinKind
	keyless, nullsMatch, limited bool
}

func (c joinCase) emit() ([]uint32, []schema.Type) {
	switch c.kind {
	case semi, anti:
		return []uint32{0}, []schema.Type{bigint}
	case rightSemi, rightAnti:
		return []uint32{2}, []schema.Type{bigint}
	case mark:
		return []uint32{0, 4}, []schema.Type{bigint, boolean}
	default:
		return []uint32{0, 2}, []schema.Type{bigint, bigint}
	}
}

func (c joinCase) condition() *messages.Expr {
	if !c.limited {
		return nil
	}
	return wire(call(expr.OpNotEqual, call(expr.OpModulo, call(expr.OpAdd, column(0, bigint), column(2, bigint)), number(3)), number(0)))
}

func (c joinCase) hashJoin(w *world, left, right *messages.Operator) *messages.Operator {
	emit, types := c.emit()
	join := &messages.Operator_Join{Kind: c.kind, Condition: c.condition(), Emit: emit}
	if !c.keyless {
		join.Keys = []*messages.Operator_JoinKey{{Left: 1, Right: 1, NullsMatch: c.nullsMatch}}
	}
	return w.operator(join, types, left, right)
}

// byDefinition computes the join the slow way.
func (c joinCase) byDefinition(lefts, rights []schema.Row) (rows []schema.Row) {
	keyOf := func(row schema.Row) string { return string(schema.AppendKey(nil, row[1])) }
	if c.keyless {
		keyOf = func(schema.Row) string { return "" }
	}
	candidates, matchedRight := map[string][]schema.Row{}, map[int64]bool{}
	for _, r := range rights {
		if c.keyless || c.nullsMatch || !r[1].IsNull() {
			candidates[keyOf(r)] = append(candidates[keyOf(r)], r)
		}
	}
	add := func(wanted bool, row ...schema.Value) {
		if wanted {
			rows = append(rows, row)
		}
	}
	for _, l := range lefts {
		matched := false
		for _, r := range candidates[keyOf(l)] {
			if !c.limited || (l[0].Int()+r[0].Int())%3 != 0 {
				matched, matchedRight[r[0].Int()] = true, true
				add(c.kind <= full, l[0], r[0])
			}
		}
		add(!matched && (c.kind == leftOuter || c.kind == full), l[0], schema.Value{})
		add(matched && c.kind == semi || !matched && c.kind == anti, l[0])
		add(c.kind == mark, l[0], schema.BoolValue(matched))
	}
	for _, r := range rights {
		matched := matchedRight[r[0].Int()]
		add(!matched && (c.kind == right || c.kind == full), schema.Value{}, r[0])
		add(matched && c.kind == rightSemi || !matched && c.kind == rightAnti, r[0])
	}
	return rows
}

var _ = Describe("a join", func() {
	var w *world
	BeforeEach(func() { w = newWorld() })

	check := func(c joinCase, key schema.Type, lefts, rights []schema.Row, budget int64) {
		GinkgoHelper()
		join := c.hashJoin(w, w.receive(lefts, bigint, key), w.receive(rights, bigint, key))
		expectSameRows(w.run(join, budget), c.byDefinition(lefts, rights))
	}

	for kind := inner; kind <= mark; kind++ {
		for _, limited := range []bool{false, true} {
			c := joinCase{kind: kind, limited: limited}
			Context(fmt.Sprintf("of %s, with a condition: %t", kind, limited), func() {
				It("matches equal keys, and NULL only if asked to", func() {
					check(c, bigint, w.rows(300, 50, bigint), w.rows(100, 60, bigint), ample)
					check(joinCase{kind: kind, limited: limited, nullsMatch: true}, bigint, w.rows(99, 9, bigint), w.rows(20, 9, bigint), ample)
				})

				It("copes with an empty side", func() {
					check(c, bigint, nil, w.rows(5, 3, bigint), ample)
					check(c, bigint, w.rows(5, 3, bigint), nil, ample)
				})

				It("spills", func() {
					check(c, bigint, w.rows(1500, 3000, bigint), w.rows(1500, 3000, bigint), scarce)
					Expect(w.spilled).To(BeNumerically(">", 0))
				})

				It("works through a right side that no hash can split", func() {
					check(joinCase{kind: kind, limited: limited, keyless: true}, bigint, w.rows(2, 3, bigint), w.rows(2000, 3, bigint), scarce)
					check(c, bigint, w.rows(6, 4, bigint), w.rows(3000, 2, bigint), scarce)
				})

				It("drops early only the rows of a scanned table that it has no use for", func() {
					lefts, rights := w.rows(1000, 500, bigint), w.rows(20, 500, bigint)
					join := c.hashJoin(w, w.scan(w.table(lefts, bigint, bigint), &messages.Operator_Scan{}), w.receive(rights, bigint, bigint))
					expectSameRows(w.run(join, ample), c.byDefinition(lefts, rights))
				})

				if !slices.Contains([]messages.Operator_JoinKind{inner, leftOuter, semi, anti, mark}, kind) {
					return
				}
				It("looks rows up in an index", func() {
					lefts, rights := w.rows(300, 200, bigint), w.rows(600, 150, bigint)
					emit, types := c.emit()
					scan := w.scan(w.table(rights, bigint, bigint), byIndex(ascendingIndex))
					join := &messages.Operator_LookupJoin{Kind: kind, Scan: scan.GetScan(), Keys: []uint32{1}, Condition: c.condition(), Emit: emit}
					root := w.operator(join, types, w.receive(lefts, bigint, bigint))
					expectSameRows(w.run(root, ample), c.byDefinition(lefts, rights))
				})
			})
		}
	}

	It("takes keys of every type", func() {
		for _, t := range keyTypes {
			check(joinCase{kind: full}, t, w.rows(400, 300, t), w.rows(400, 300, t), ample)
		}
	})

	It("loses no match when keys of any type filter a scan", func() {
		for _, t := range keyTypes {
			for _, values := range []int{20, 300} { // The fewer are all of the kind that fast paths take.
				lefts, rights, c := w.rows(400, 300, t), w.rows(100, values, t), joinCase{kind: inner}
				join := c.hashJoin(w, w.scan(w.table(lefts, bigint, t), &messages.Operator_Scan{}), w.receive(rights, bigint, t))
				expectSameRows(w.run(join, ample), c.byDefinition(lefts, rights))
			}
		}
	})

	It("matches decimals of different scales", func() {
		lefts, rights, c := w.rows(400, 300, money), w.rows(400, 300, numeric), joinCase{kind: inner}
		join := c.hashJoin(w, w.receive(lefts, bigint, money), w.receive(rights, bigint, numeric))
		expectSameRows(w.run(join, scarce), c.byDefinition(lefts, rights))
	})

	It("builds a right side that is the same everywhere once for all partitions", func() {
		lefts, rights, c := w.rows(500, 90, bigint), w.rows(200, 90, bigint), joinCase{kind: inner}
		replicated := w.scan(w.table(rights, bigint, bigint), &messages.Operator_Scan{})
		replicated.SameEverywhere = true
		program := w.compile(c.hashJoin(w, w.receive(lefts, bigint, bigint), replicated), messages.Stage_SITE_ALL_PARTITIONS)
		memory := exec.NewMemory(ample, "")
		query := memory.NewQuery(ample)
		var runs sync.WaitGroup
		for range 8 {
			partition := *w
			runs.Go(func() {
				defer GinkgoRecover()
				Expect(program.Run(&exec.Task{Host: &partition, Query: query, Env: &w.env})).To(Succeed())
				expectSameRows(partition.output, c.byDefinition(lefts, rights))
			})
		}
		runs.Wait()
		Expect(query.ScannedRows()).To(BeEquivalentTo(len(rights)))
		query.Close()
		Expect(memory.Used()).To(BeZero())
	})

	It("stops at a checkpoint even when no pair ever matches", func() {
		rows, checkpoints := w.rows(20_000, 1), 0
		join := &messages.Operator_Join{Condition: wire(call(expr.OpLess, call(expr.OpAdd, column(0, bigint), column(1, bigint)), number(0)))}
		root := w.operator(join, nil, w.receive(rows, bigint), w.receive(rows, bigint))
		w.checkpoint = func() error {
			if checkpoints++; checkpoints > 200 {
				return schema.CodeTimeout
			}
			return nil
		}
		Expect(w.failure(root, ample)).To(MatchError(schema.CodeTimeout))
	})
})
