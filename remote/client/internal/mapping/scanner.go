package mapping

import (
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

// Scanner is [Scan] straight from a column, for the pairs of type and target that most long results have.
type Scanner struct {
	// recent holds short strings that were given out, so that one which repeats is not copied again.
	recent *[256]string
}

// Scan stores a row's value, or else reports false and leaves it to the function [Scan].
func (s *Scanner) Scan(column *schema.Vector, row int, target any) bool {
	if column.IsNull(row) {
		return false
	}
	kind := column.Type.Kind
	switch into := target.(type) {
	case *int:
		return kind.IsInteger() && assign(into, int(column.Ints[row]))
	case *int64:
		return kind.IsInteger() && assign(into, column.Ints[row])
	case *string:
		return kind == schema.Varchar && assign(into, s.text(column, row))
	case *decimal.Decimal:
		return kind == schema.Decimal && column.IsPlainInts() && column.Scale == column.Type.Scale &&
			assign(into, decimal.New(column.Ints[row], -column.Scale))
	case *time.Time:
		return kind == schema.Date && assign(into, time.UnixMicro(column.Ints[row]*schema.MicrosPerDay).UTC())
	default:
		return false
	}
}

func (s *Scanner) text(column *schema.Vector, row int) string {
	const longest = 32
	text := column.Value(row).Text()
	if column.Len < len(s.recent) || text == "" || len(text) > longest {
		return strings.Clone(text)
	}
	if s.recent == nil {
		s.recent = new([256]string)
	}
	kept := &s.recent[byte(len(text))*67+text[0]*31+text[len(text)/2]*7+text[len(text)-1]]
	if *kept != text {
		*kept = strings.Clone(text)
	}
	return *kept
}
