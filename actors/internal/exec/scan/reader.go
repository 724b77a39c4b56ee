package scan

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Reader reads the rows of a table that pass a Scan's filters. Each run calls
// Prepare, opens it once or more, and calls Close.
type Reader struct {
	*flow.Step
	plan  *messages.Operator_Scan
	table *schema.Table
	// keyShape is that of the index, or else of the primary key.
	*keyShape

	filters []*filter
	sieves  []*sieve
	tests   tests

	cursor store.Cursor
	bounds keyRanges
	block  *store.Block
	// columns has a vector for each column of the plan; decoded says which hold the block's present rows.
	columns *schema.Batch
	decoded []bool
	picker  flow.Picker
	rows    []int32
}

// NewReader compiles a Scan, apart from its ranges.
func NewReader(step *flow.Step, plan *messages.Operator_Scan, catalog *schema.Catalog) (*Reader, error) {
	r := &Reader{Step: step, plan: plan, table: catalog.Table(schema.TableID(plan.GetTable()))}
	types, found := r.resolve()
	if !found {
		return nil, errAltered()
	}
	var err error
	if r.keyShape, err = shapeOf(r.table, schema.IndexID(plan.GetIndex())); err != nil {
		return nil, err
	}
	r.columns, r.decoded = schema.NewBatch(types), make([]bool, len(types))
	for _, condition := range plan.GetFilters() {
		f, err := compileFilter(condition)
		if err != nil {
			return nil, err
		}
		r.filters = append(r.filters, f)
	}
	return r, nil
}

// resolve finds what the plan names in the table, and returns the types of the columns that are read.
func (r *Reader) resolve() (types []schema.Type, found bool) {
	if r.table == nil {
		return nil, false
	}
	for _, id := range r.plan.GetColumns() {
		column := r.table.Column(schema.ColumnID(id))
		if column == nil {
			return nil, false
		}
		types, r.cursor.Columns = append(types, column.Type), append(r.cursor.Columns, column.ID)
	}
	return types, true
}

// EmittedTypes lists the types of the columns that Next returns.
func (r *Reader) EmittedTypes() []schema.Type {
	return r.picker.Columns(r.columns, r.plan.GetEmit()).Types()
}

func (r *Reader) columnID(position uint32) schema.ColumnID { return r.cursor.Columns[position] }

// Find opens the reader on the rows with the given keys or index prefixes, which have been through Fit.
func (r *Reader) Find(keys []schema.Row) error {
	if r.index == nil {
		return r.openKeys(keys)
	}
	r.bounds.reset()
	for _, prefix := range keys {
		r.bounds.add(r.keyShape, prefix, limit{}, limit{})
	}
	r.observe(nil, keys)
	return r.cursor.ScanIndex(r.Host.View(r.table), r.table, r.index.ID, r.bounds.ranges, false)
}

func (r *Reader) openKeys(keys []schema.Row) error {
	if len(keys) > 0 {
		r.observe(keys, nil)
	}
	return r.cursor.Lookup(r.Host.View(r.table), r.table, keys)
}

// Next implements flow.Source. Its batches may be empty.
func (r *Reader) Next() (_ *schema.Batch, err error) {
	if r.block, err = r.cursor.Next(); r.block == nil {
		return nil, err
	}
	r.Scanned(r.block.Len())
	clear(r.decoded)
	if err := r.narrow(); err != nil {
		return nil, err
	}
	if err := r.decode(r.plan.GetEmit()...); err != nil {
		return nil, err
	}
	return r.picker.Columns(r.columns, r.plan.GetEmit()), nil
}

// Origin is the place, among the keys given to Find, of the one that found a row of the last batch.
func (r *Reader) Origin(row int) int { return r.block.Origin(row) }

// Close ends a run.
func (r *Reader) Close() { r.cursor.Close() }

func (r *Reader) narrow() error {
	if err := r.tests.apply(r.block); err != nil {
		return err
	}
	for _, s := range r.sieves {
		if err := r.sift(s); err != nil {
			return err
		}
	}
	for _, f := range r.filters {
		if f.pushed || r.block.Len() == 0 {
			continue
		}
		if err := r.decode(f.Columns...); err != nil {
			return err
		}
		rows, err := f.Select(r.columns)
		if err != nil {
			return err
		}
		r.keep(rows)
	}
	return nil
}

func (r *Reader) decode(columns ...uint32) error {
	if r.columns.Len = r.block.Len(); r.columns.Len == 0 {
		return nil
	}
	for _, column := range columns {
		if r.decoded[column] {
			continue
		}
		if err := r.block.Column(r.columnID(column), r.columns.Columns[column]); err != nil {
			return err
		}
		r.decoded[column] = true
	}
	return nil
}

func (r *Reader) keep(rows []int32) {
	if len(rows) < r.block.Len() {
		r.block.Keep(rows)
		clear(r.decoded)
	}
}
