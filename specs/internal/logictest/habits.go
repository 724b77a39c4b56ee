package logictest

import "github.com/troupe-db/troupe/schema"

// The habits of SQLite that Troupe's rules reject.
const (
	NullOnDivisionByZero = "NULL from a division by zero"
	FloatOnOverflow      = "a float from an integer overflow"
	UngroupedColumn      = "a value from a column that is not grouped"
	MixedComparison      = "values of unrelated types to compare"
)

// habitBehind names the habit that explains why a query was refused, if one does.
func (r *Record) habitBehind(err error) string {
	if !r.IsQuery() {
		return ""
	}
	return map[schema.Code]string{
		schema.CodeDivisionByZero: NullOnDivisionByZero,
		schema.CodeOutOfRange:     FloatOnOverflow,
		schema.CodeGrouping:       UngroupedColumn,
		schema.CodeTypeMismatch:   MixedComparison,
	}[schema.CodeOf(err)]
}
