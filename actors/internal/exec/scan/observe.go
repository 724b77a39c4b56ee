package scan

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// observe tells the task what is about to be read: these keys, the rows with these index prefixes, or else all that pass the filters.
func (r *Reader) observe(keys, prefixes []schema.Row) {
	if r.Observe == nil {
		return
	}
	read := flow.Read{Table: r.table}
	for _, key := range keys {
		read.Keys = append(read.Keys, key.Clone())
	}
	var conditions []expr.Expr
	for _, f := range r.filters {
		if !expr.Volatile(f.Tree) {
			conditions = append(conditions, f.Tree)
		}
	}
	if len(conditions) > 0 || prefixes != nil {
		table, columns, env, hasPrefix := r.table, r.plan.GetColumns(), r.Env, r.prefixTest(prefixes)
		read.Matches = func(row schema.Row) bool {
			if !hasPrefix(row) {
				return false
			}
			passed, err := passes(conditions, env, project(table, columns, row, nil))
			return passed || err != nil
		}
	}
	r.Observe(read)
}

// prefixTest goes by hash: a collision only makes a transaction retry.
func (r *Reader) prefixTest(prefixes []schema.Row) func(schema.Row) bool {
	if len(prefixes) == 0 {
		return func(schema.Row) bool { return true }
	}
	var positions []int
	for _, column := range r.index.Columns[:len(prefixes[0])] {
		positions = append(positions, r.table.Position(column.Column))
	}
	hashes := make([]uint64, len(prefixes))
	for i, prefix := range prefixes {
		hashes[i] = schema.HashValues(prefix)
	}
	slices.Sort(hashes)
	return func(row schema.Row) bool {
		_, found := slices.BinarySearch(hashes, row.HashAt(positions))
		return found
	}
}

// project picks the columns with the given ids from a row of a table, reusing the memory of into.
func project(table *schema.Table, ids []uint32, row, into schema.Row) schema.Row {
	into = into[:0]
	for _, id := range ids {
		into = append(into, row[table.Position(schema.ColumnID(id))])
	}
	return into
}

func passes(conditions []expr.Expr, env *expr.Env, row schema.Row) (bool, error) {
	for _, condition := range conditions {
		if truth, err := expr.EvaluateRow(condition, env, row); !truth.Bool() || err != nil {
			return false, err
		}
	}
	return true, nil
}
