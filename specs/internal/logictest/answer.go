package logictest

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// compare checks rows against the record's answer.
func (r *Record) compare(rows [][]any) error {
	printed := make([][]string, len(rows))
	for i, row := range rows {
		if len(row) != len(r.Types) {
			return fmt.Errorf("got %d columns, want %d", len(row), len(r.Types))
		}
		for column, value := range row {
			printed[i] = append(printed[i], render(value, r.Types[column]))
		}
	}
	if r.Sort == "rowsort" {
		slices.SortFunc(printed, slices.Compare)
	}
	values := slices.Concat(printed...)
	if r.Sort == "valuesort" {
		slices.Sort(values)
	}
	if len(r.Expected) == 1 && strings.Contains(r.Expected[0], " values hashing to ") {
		values = []string{fmt.Sprintf("%d values hashing to %x", len(values), md5.Sum([]byte(strings.Join(values, "\n")+"\n")))}
	}
	if !slices.Equal(values, r.Expected) {
		return fmt.Errorf("got %q, want %q", values, r.Expected)
	}
	return nil
}

// render prints a value as the corpus does for a column of a type.
func render(value any, letter byte) string {
	switch value {
	case nil:
		return "NULL"
	case true:
		value = 1
	case false:
		value = 0
	}
	text := fmt.Sprint(value)
	number, _ := decimal.NewFromString(text) // Text that is no number counts as zero.
	switch letter {
	case 'T':
		return cmp.Or(text, "(empty)")
	case 'I':
		return number.Truncate(0).String()
	default:
		return fmt.Sprintf("%.3f", number.InexactFloat64())
	}
}
