package entries

import (
	"time"

	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/formula"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// rules are what a table demands of each row alone. Their SQL is compiled on first use, which
// is only ever on a primary: records hold finished rows.
type rules struct {
	table    *schema.Table
	defaults map[int]expr.Expr
	checks   []*expr.Program
	batch    *schema.Batch
	// keyFormulas has those of the key indexes.
	keyFormulas map[schema.IndexID]*formula.Formula
}

// defaultOf is the value of a column that a new row does not name.
func (r *rules) defaultOf(position int) (value schema.Value, err error) {
	column := &r.table.Columns[position]
	if column.Default == "" {
		return value, nil
	}
	bound := r.defaults[position]
	if bound == nil {
		if bound, err = sql.Default(column); err != nil {
			return value, err
		}
		if r.defaults == nil {
			r.defaults = map[int]expr.Expr{}
		}
		r.defaults[position] = bound
	}
	if value, err = expr.Evaluate(bound, &expr.Env{Now: time.Now()}); err != nil {
		return value, err
	}
	return column.Convert(value)
}

// check enforces NOT NULL, key indexes and CHECK.
func (r *rules) check(row schema.Row) error {
	for position := range row {
		if row[position].IsNull() && r.table.Columns[position].NotNull {
			return schema.Errorf(schema.CodeNotNull, "column %s of table %s cannot be NULL", r.table.Columns[position].Name, r.table.Name)
		}
	}
	for i := range r.table.Indexes {
		if index := &r.table.Indexes[i]; index.Kind == schema.KeyIndex {
			if err := r.checkKeyIndex(index, row); err != nil {
				return err
			}
		}
	}
	if len(r.table.Checks) == 0 {
		return nil
	}
	if err := r.compileChecks(); err != nil {
		return err
	}
	r.batch.Reset()
	r.batch.AppendRow(row)
	for i, program := range r.checks {
		verdict, err := program.Eval(r.batch)
		if err != nil {
			return err
		}
		if holds := verdict.Value(0); !holds.IsNull() && !holds.Bool() {
			check := r.table.Checks[i]
			return schema.Errorf(schema.CodeCheck, "a row of table %s fails the check %s: %s", r.table.Name, check.Name, check.Condition)
		}
	}
	return nil
}

func (r *rules) checkKeyIndex(index *schema.Index, row schema.Row) (err error) {
	f := r.keyFormulas[index.ID]
	if f == nil {
		if f, err = formula.Of(r.table, index); err != nil {
			return err
		}
		if r.keyFormulas == nil {
			r.keyFormulas = map[schema.IndexID]*formula.Formula{}
		}
		r.keyFormulas[index.ID] = f
	}
	inputs := make(schema.Row, len(index.Columns))
	for i, column := range index.Columns {
		inputs[i] = row[r.table.Position(column.Column)]
	}
	if !f.GivesKey(inputs) {
		return store.ErrNotKey(r.table, index, row)
	}
	return nil
}

func (r *rules) compileChecks() error {
	if r.checks != nil {
		return nil
	}
	conditions, err := sql.Checks(r.table)
	if err != nil {
		return err
	}
	programs := make([]*expr.Program, len(conditions))
	for i, condition := range conditions {
		if programs[i], err = expr.Compile(condition); err != nil {
			return err
		}
		programs[i].Bind(&expr.Env{})
	}
	r.checks, r.batch = programs, schema.NewBatch(r.table.Types())
	return nil
}
