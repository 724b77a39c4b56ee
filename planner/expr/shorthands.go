package expr

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// A shorthand is a function that stands for a call of others.
type shorthand func(name string, args []Expr) (Expr, error)

var shorthands = shorthandTable()

func shorthandTable() map[string]shorthand {
	table := map[string]shorthand{
		"NVL":      renamed(OpCoalesce, 2),
		"IFNULL":   renamed(OpCoalesce, 2),
		"CASEWHEN": renamed(OpCase, 3),
		"MOD":      renamed(OpModulo, 2),
		"NVL2":     counted(3, func(args []Expr) (Expr, error) { return NewCall(OpCase, IsNull(args[0]), args[2], args[1]) }),
		"ZERO":     counted(0, func([]Expr) (Expr, error) { return Constant(schema.IntValue(0)), nil }),
		"DECODE":   decode,
		"TRUNC":    truncate,
		"TRUNCATE": truncate,
	}
	for _, name := range []string{
		"YEAR", "QUARTER", "MONTH", "WEEK", "ISO_WEEK", "ISO_YEAR", "DAY", "DAY_OF_MONTH", "DAYOFMONTH", "DAY_OF_YEAR",
		"DAYOFYEAR", "DAY_OF_WEEK", "DAYOFWEEK", "ISO_DAY_OF_WEEK", "HOUR", "MINUTE", "SECOND",
	} {
		table[name] = counted(1, func(args []Expr) (Expr, error) { return Extract(name, args[0]) })
	}
	return table
}

func counted(count int, build func(args []Expr) (Expr, error)) shorthand {
	return func(name string, args []Expr) (Expr, error) {
		if err := (signature{least: count, most: count}).checkCount(Op(name), len(args)); err != nil {
			return nil, err
		}
		return build(args)
	}
}

func renamed(op Op, count int) shorthand {
	return counted(count, func(args []Expr) (Expr, error) { return NewCall(op, args...) })
}

// truncate cuts a number toward zero, or a timestamp to its day.
func truncate(_ string, args []Expr) (Expr, error) {
	if len(args) == 1 && args[0].Type().Kind.HasDay() {
		return NewCall(opDateTrunc, Constant(schema.StringValue("DAY")), args[0])
	}
	return NewCall(opTruncate, args...)
}

// decode builds DECODE(x, key, value, ...[, else]), in which NULL matches NULL.
func decode(name string, args []Expr) (Expr, error) {
	if err := takes(anything, anything, anything).orMore().checkCount(Op(name), len(args)); err != nil {
		return nil, err
	}
	copied := 0 // Each key is compared with a copy of x, so nested calls would grow exponentially.
	Walk(args[0], func(Expr) bool { copied += len(args) / 2; return true })
	if copied > schema.MaxOperators {
		return nil, schema.Errorf(schema.CodeLimit, "DECODE exceeds the limit of %d operators in one expression", schema.MaxOperators)
	}
	branches := slices.Clone(args[1:])
	if len(branches)%2 == 0 {
		branches = append(branches, Null(schema.Type{}))
	}
	for i := 0; i+1 < len(branches); i += 2 {
		matches, err := NewCall(OpNotDistinct, args[0], branches[i])
		if err != nil {
			return nil, err
		}
		branches[i] = matches
	}
	return NewCall(OpCase, branches...)
}
