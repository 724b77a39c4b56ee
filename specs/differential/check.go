package differential

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	_ "modernc.org/sqlite" // The oracle.

	"github.com/troupe-db/troupe/schema"
)

// Engine runs a statement in Troupe. Only a query has rows.
type Engine func(statement string, arguments []schema.Value) ([]schema.Row, error)

// Check runs that many queries of a seed on the engine and on SQLite, and describes
// each on which they differ. The engine starts without tables, and is left so.
func Check(ctx context.Context, engine Engine, seed uint64, queries int) (err error) {
	oracle, err := sql.Open("sqlite", ":memory:?_pragma=case_sensitive_like(1)")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, oracle.Close()) }()
	oracle.SetMaxOpenConns(1) // Each connection has a database of its own.
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	c := &checker{engine: engine, oracle: oracle}
	for _, statement := range g.database() {
		c.change(ctx, statement)
	}
	const queriesPerWrite = 25
	for i := 0; i < queries && !c.diverged && ctx.Err() == nil; i++ {
		if g.oneIn(queriesPerWrite) {
			statement, target := g.write()
			c.change(ctx, statement)
			c.diverged = c.diverged || !c.agree(ctx, "SELECT * FROM "+target.name, false)
		}
		query, ordered := g.statement()
		c.agree(ctx, query, ordered)
	}
	for _, t := range g.tables {
		_, dropErr := engine("DROP TABLE IF EXISTS "+t.name, nil)
		c.faults = append(c.faults, dropErr)
	}
	if err := errors.Join(append(c.faults, ctx.Err())...); err != nil {
		return fmt.Errorf("seed %d:\n%w\nafter:\n%s", seed, err, strings.Join(c.changes, ";\n"))
	}
	return nil
}

type checker struct {
	engine  Engine
	oracle  *sql.DB
	changes []string
	faults  []error
	// diverged says that the two databases differ, so that further answers prove nothing.
	diverged bool
}

func (c *checker) change(ctx context.Context, text string) {
	statement, arguments := forTroupe(text)
	c.changes = append(c.changes, statement+showArguments(arguments))
	c.diverged = !c.agree(ctx, text, false) || c.diverged
}

func (c *checker) agree(ctx context.Context, text string, ordered bool) bool {
	statement, arguments := forTroupe(text)
	expected, oracleErr := c.ask(ctx, forSQLite(text))
	rows, err := c.engine(statement, arguments)
	actual := make([]string, len(rows))
	for i, row := range rows {
		actual[i] = show(row)
	}
	if !ordered {
		slices.Sort(actual)
		slices.Sort(expected)
	}
	switch {
	case oracleErr != nil:
		err = fmt.Errorf("SQLite: %w", oracleErr)
	case err == nil && !slices.Equal(actual, expected):
		err = difference(actual, expected)
	case err == nil:
		return true
	}
	c.faults = append(c.faults, fmt.Errorf("%s%s\n  => %w", statement, showArguments(arguments), err))
	return false
}

func (c *checker) ask(ctx context.Context, query string) (answer []string, err error) {
	rows, err := c.oracle.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	cells, targets := make([]any, len(names)), make([]any, len(names))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for err == nil && rows.Next() {
		err = rows.Scan(targets...)
		row := make(schema.Row, len(cells))
		for i, cell := range cells {
			switch cell := cell.(type) {
			case int64:
				row[i] = schema.IntValue(cell)
			case float64:
				row[i] = schema.FloatValue(cell)
			case string:
				row[i] = schema.StringValue(cell)
			}
		}
		answer = append(answer, show(row))
	}
	return answer, errors.Join(err, rows.Err())
}

// show writes a row so that equal ones look alike whatever their types. Averages agree only to some digits.
func show(row schema.Row) string {
	cells := make([]string, len(row))
	for i, value := range row {
		switch {
		case value.IsNull():
			cells[i] = "NULL"
		case value.Kind().IsNumeric():
			const nudge = 1e-12 // It moves a value that lies half-way between two roundings off that edge, and -0 too.
			cells[i] = strconv.FormatFloat(value.Float()+nudge, 'f', 6, 64)
			cells[i] = strings.TrimSuffix(strings.TrimRight(cells[i], "0"), ".")
		default:
			cells[i] = strconv.Quote(value.String())
		}
	}
	return "(" + list(cells) + ")"
}

func showArguments(arguments []schema.Value) string {
	if len(arguments) == 0 {
		return ""
	}
	return " /* " + show(arguments) + " */"
}

func difference(actual, expected []string) error {
	const shown = 4
	same := 0
	for same < min(len(actual), len(expected)) && actual[same] == expected[same] {
		same++
	}
	return fmt.Errorf("%d rows for SQLite's %d; from row %d on, %v for %v", len(actual), len(expected), same+1,
		actual[same:min(same+shown, len(actual))], expected[same:min(same+shown, len(expected))])
}
