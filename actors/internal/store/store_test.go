package store_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/schema"
)

func TestStore(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "store")
}

// model is what a table should hold, by key.
type model map[int64]schema.Row

func (m model) lines() []string {
	lines := make([]string, 0, len(m))
	for _, row := range m {
		lines = append(lines, line(row))
	}
	return lines
}

func line(row schema.Row) string { return string(schema.AppendValues(nil, row)) }

// world drives a store and its model with the same random writes.
type world struct {
	*rand.Rand
	store   *store.Store
	def     *schema.Table
	rows    model
	keys    int64
	variety int
	version schema.Version
	pinned  bool
}

func newWorld(seed uint64, keys int64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), seed)), rows: model{}, keys: keys}
	w.variety = []int{3, 40, 100_000}[seed%3]
	w.store = store.New(func() bool { return w.pinned }, extractors)
	w.def = &schema.Table{ID: 1, Schema: "PUBLIC", Name: "t", Key: []schema.ColumnID{1}}
	for i, kind := range []schema.Kind{schema.BigInt, schema.Int, schema.Varchar, schema.Decimal, schema.Double, schema.Timestamp} {
		w.def.AddColumn(schema.Column{Name: fmt.Sprint("c", i), Type: schema.TypeOf(kind)})
	}
	w.define(func(def *schema.Table) {
		def.AddIndex(schema.Index{Name: "short", Columns: []schema.IndexColumn{{Column: 2}}})
		def.AddIndex(schema.Index{Name: "long", Columns: []schema.IndexColumn{{Column: 3, Descending: true}, {Column: 4}}})
		def.AddIndex(schema.Index{Name: "letters", Kind: schema.RangeIndex, Columns: []schema.IndexColumn{{Column: 3}}})
	})
	w.write(2 * int(keys))
	return w
}

func (w *world) define(edit func(*schema.Table)) {
	def := w.def.Clone()
	def.Version++
	edit(def)
	Expect(def.Prepare()).To(Succeed())
	for key, row := range w.rows {
		w.rows[key] = store.Adapt(row, w.def, def)
	}
	w.def = def
	w.store.Define(def)
}

func (w *world) value(t schema.Type) schema.Value {
	n := int64(w.IntN(w.variety) - w.variety/2)
	rare := w.variety > 1000 && w.IntN(500) == 0
	value := schema.IntValue(n)
	switch {
	case w.IntN(8) == 0:
		return schema.Value{}
	case t.Kind == schema.Varchar && rare:
		value = schema.StringValue(strings.Repeat("x", 2000+int(n%100)))
	case t.Kind == schema.Varchar:
		value = schema.StringValue(fmt.Sprint(strings.Repeat("prefix ", int(n&3)), n))
	case t.Kind == schema.Decimal && rare:
		value = schema.ScaledValue(n<<40, []int32{17, 40}[n&1])
	case t.Kind == schema.Decimal && w.variety == 40 && w.IntN(4) == 0:
		value = schema.Scaled128Value(schema.Int128{High: n / 8, Low: n}, 1)
	case t.Kind == schema.Decimal:
		value = schema.ScaledValue(n, w.Int32N(3))
	case t.Kind == schema.Timestamp:
		value = schema.TimestampValue(t.Kind, n, int32(w.IntN(w.variety)/30%3))
	}
	value, _ = schema.Convert(value, t)
	return value
}

func (w *world) row() schema.Row {
	row := schema.Row{schema.IntValue(w.Int64N(w.keys))}
	for _, column := range w.def.Columns[1:] {
		row = append(row, w.value(column.Type))
	}
	return row
}

func (w *world) write(count int) {
	for range count {
		row, table := w.row(), w.store.Table(1)
		_, existed := w.rows[row[0].Int()]
		w.version++
		if w.IntN(4) == 0 {
			delete(w.rows, row[0].Int())
			Expect(table.Delete(row, w.version)).To(Equal(existed))
		} else {
			w.rows[row[0].Int()] = row
			Expect(table.Put(row, w.version)).To(Equal(existed))
		}
	}
}

// snapshot pins a view with some private writes, and returns what it must see.
func (w *world) snapshot() (store.View, model) {
	w.pinned = true
	view, seen := store.View{Store: w.store, At: w.version, Overlay: &store.Overlay{}}, maps.Clone(w.rows)
	for range w.IntN(2) * w.IntN(int(w.keys)/2) {
		if row := w.row(); w.IntN(3) == 0 {
			view.Overlay.Delete(w.def, row)
			delete(seen, row[0].Int())
		} else {
			view.Overlay.Put(w.def, row)
			seen[row[0].Int()] = row
		}
	}
	return view, seen
}

// drain reads a cursor to its end, writing between its blocks.
func (w *world) drain(cursor *store.Cursor, def *schema.Table, condition *store.Condition) (rows []schema.Row) {
	for {
		block, err := cursor.Next()
		Expect(err).NotTo(HaveOccurred())
		if block == nil {
			return rows
		}
		if condition != nil {
			Expect(block.Narrow(condition)).To(Succeed())
		}
		batch := schema.NewBatch(def.Types())
		for i, column := range def.Columns {
			Expect(block.Column(column.ID, batch.Columns[i])).To(Succeed())
		}
		count := block.Len()
		w.write(w.IntN(20))
		for i := range count {
			rows = append(rows, batch.Row(i, nil))
		}
	}
}

func expectRows(rows []schema.Row, want model) {
	GinkgoHelper()
	got := model{}
	for _, row := range rows {
		got[row[0].Int()] = row
	}
	Expect(rows).To(HaveLen(len(want)))
	Expect(slices.Equal(slices.Sorted(slices.Values(got.lines())), slices.Sorted(slices.Values(want.lines())))).To(BeTrue())
}

func filtered(rows model, keep func(schema.Row) bool) model {
	kept := maps.Clone(rows)
	maps.DeleteFunc(kept, func(_ int64, row schema.Row) bool { return !keep(row) })
	return kept
}

func (w *world) checkScan(view store.View, seen model) {
	position := w.IntN(len(w.def.Columns))
	column := w.def.Columns[position]
	condition := &store.Condition{Column: column.ID, Low: w.value(column.Type), High: w.value(column.Type), LowOpen: w.IntN(2) == 0, HighOpen: w.IntN(2) == 0}
	if w.IntN(3) == 0 {
		condition = &store.Condition{Column: column.ID, Low: condition.Low, High: condition.Low}
	}
	cursor := store.Cursor{Columns: []schema.ColumnID{3}}
	Expect(cursor.Scan(view, w.def)).To(Succeed())
	expectRows(w.drain(&cursor, w.def, condition), filtered(seen, func(row schema.Row) bool { return condition.Holds(row[position]) }))
}

func (w *world) checkIndex(view store.View, seen model, index *schema.Index) {
	keyOf := func(row schema.Row) []byte { return store.AppendIndexKey(nil, w.def, index, row) }
	bounds, reverse := store.KeyRange{Low: keyOf(w.row())}, w.IntN(2) == 0
	if high := keyOf(w.row()); bytes.Compare(high, bounds.Low) > 0 {
		bounds.High = high
	}
	var cursor store.Cursor
	Expect(cursor.ScanIndex(view, w.def, index.ID, []store.KeyRange{bounds}, reverse)).To(Succeed())
	rows := w.drain(&cursor, w.def, nil)
	expectRows(rows, filtered(seen, func(row schema.Row) bool {
		return bytes.Compare(keyOf(row), bounds.Low) >= 0 && (bounds.High == nil || bytes.Compare(keyOf(row), bounds.High) < 0)
	}))
	if reverse {
		slices.Reverse(rows)
	}
	Expect(slices.IsSortedFunc(rows, func(a, b schema.Row) int { return bytes.Compare(keyOf(a), keyOf(b)) })).To(BeTrue())
}

func extractors(*schema.Table, *schema.Index) store.Extractor { return lettersOf }

// lettersOf gives a row a key for each byte of a text.
func lettersOf(values schema.Row, keys *store.Keys) {
	for _, letter := range []byte(values[0].Text()) {
		keys.Add([]byte{letter})
	}
}

// checkSearch asks for the rows that have a digit below some other, and perhaps a 1 or one key as well. It writes meanwhile.
func (w *world) checkSearch(view store.View, seen model) {
	digits, key, narrowed := "0123456789"[:1+w.IntN(9)], w.row()[:1], w.IntN(2) == 0
	letters := func(low, high byte) store.Probe {
		return store.Probe{Index: w.def.IndexNamed("letters").ID, KeyRange: store.KeyRange{Low: []byte{low}, High: []byte{high + 1}}}
	}
	clauses := [][]store.Probe{{letters('0', digits[len(digits)-1]), letters('0', '0')}}
	if narrowed {
		clauses = append(clauses, []store.Probe{letters('1', '1'), {PrimaryKey: key}})
	}
	isWanted := func(row schema.Row) bool {
		return strings.ContainsAny(row[2].Text(), digits) && (!narrowed || strings.Contains(row[2].Text(), "1") || row[0].Int() == key[0].Int())
	}
	var cursor store.Cursor
	Expect(cursor.Search(view, w.def, clauses)).To(Succeed())
	expectRows(slices.DeleteFunc(w.drain(&cursor, w.def, nil), func(row schema.Row) bool { return !isWanted(row) }), filtered(seen, isWanted))
}

func (w *world) checkLookup(view store.View, seen model) {
	var keys []schema.Row
	for key := range w.keys {
		keys = append(keys, schema.Row{schema.IntValue(key)})
	}
	var cursor store.Cursor
	Expect(cursor.Lookup(view, w.def, keys)).To(Succeed())
	expectRows(w.drain(&cursor, w.def, nil), seen)
}

var _ = Describe("A store", func() {
	for seed, keys := range []int64{4, 4, 4, 300, 300, 300, 6000, 6000, 6000} {
		It(fmt.Sprintf("shows each snapshot its own rows while writes go on (%d keys, seed %d)", keys, seed), func() {
			w := newWorld(uint64(seed), keys)
			for range max(1, 600/keys) {
				older, olderSeen := w.snapshot()
				w.write(int(keys) / 4)
				newer, newerSeen := w.snapshot()
				w.write(int(keys) / 4)
				w.checkScan(older, olderSeen)
				w.checkIndex(older, olderSeen, &w.def.Indexes[w.IntN(2)])
				w.checkSearch(older, olderSeen)
				w.store.Trim(newer.At)
				w.checkSearch(newer, newerSeen)
				w.checkScan(newer, newerSeen)
				w.checkIndex(newer, newerSeen, &w.def.Indexes[1])
				w.checkLookup(newer, newerSeen)
				Expect(w.store.Check()).To(Succeed())
				w.pinned = false
				w.write(int(keys)/2 + 50)
				Expect(w.store.UndoBytes()).To(BeZero())
				Expect(w.store.Bytes()).To(Equal(w.store.Table(1).Bytes()))
				Expect(w.store.Check()).To(Succeed())
			}
		})
	}

	It("builds an index, adds, widens and drops columns under an open snapshot", func() {
		w := newWorld(2, 3000)
		view, seen := w.snapshot()
		old := w.def
		w.write(1000)
		w.define(func(def *schema.Table) {
			def.Columns[1].Type = schema.DecimalType(20, 2)
			def.Columns = slices.Delete(def.Columns, 4, 5)
			def.AddColumn(schema.Column{Name: "added", Type: schema.TypeOf(schema.Int), Fill: schema.AppendValue(nil, schema.IntValue(7))})
			def.AddIndex(schema.Index{Name: "new", Columns: []schema.IndexColumn{{Column: 6}}, Building: true})
		})
		for w.store.BuildIndexes() {
			w.write(100)
		}
		for key, row := range seen {
			seen[key] = store.Adapt(row, old, w.def)
			Expect(seen[key][5].Int()).To(BeEquivalentTo(7))
		}
		w.checkLookup(view, seen)
		w.checkIndex(view, seen, &w.def.Indexes[0])
		w.checkIndex(view, seen, w.def.IndexNamed("new"))
		w.checkSearch(view, seen)
		w.store.Trim(schema.Latest)
		Expect(w.store.Check()).To(Succeed())
	})

	It("exports the rows that it had when the export began", func() {
		w := newWorld(5, 7000)
		export, want := w.store.Export(), maps.Clone(w.rows)
		defer export.Close()
		imported := store.New(func() bool { return false }, extractors)
		for part := export.Next(); part != nil; part = export.Next() {
			Expect(imported.Import(part)).To(Succeed())
			w.write(200)
		}
		w.checkLookup(store.View{Store: imported, At: schema.Latest}, want)
		Expect(imported.Check()).To(Succeed())
	})

	It("frees the chunks that deletes empty, and fills them again", func() {
		w := newWorld(2, 10_000)
		table := w.store.Table(1)
		before := table.Bytes()
		for slot := range table.End() - 1 {
			if table.IsLive(slot) {
				row := table.Read(slot, nil)
				table.Delete(row, w.version+1)
				delete(w.rows, row[0].Int())
			}
		}
		Expect(table.Bytes()).To(BeNumerically("<", before/2))
		w.version++
		w.write(10_000)
		view, seen := w.snapshot()
		w.checkScan(view, seen)
		w.checkLookup(view, seen)
		Expect(w.store.Check()).To(Succeed())
	})

	It("does not grow under steady overwriting, and frees an emptied table", func() {
		w := newWorld(2, 1000)
		before := w.store.Bytes()
		w.write(20_000)
		Expect(w.store.Bytes()).To(BeNumerically("<", 2*before))
		for _, row := range w.rows {
			w.store.Table(1).Delete(row, w.version+1)
		}
		Expect(w.store.Bytes()).To(BeZero())
		w.store.Table(1).Put(w.row(), w.version+2)
		Expect(w.store.Bytes()).To(BeNumerically(">", 0))
		w.store.Drop(1)
		Expect(w.store.Bytes()).To(BeZero())
	})
})
