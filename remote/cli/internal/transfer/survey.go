package transfer

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// ballot counts which of two spellings a column's values fit.
type ballot struct {
	// only counts the values that fit just one, and neither those that fit none.
	only    [2]int
	neither int
	// misfitLine is the line of the last value that fits none.
	misfitLine int
	// doubt is the first value that fits both, with different meanings.
	doubt     string
	doubtLine int
	// widest has, for each spelling, the kind that holds all the values that fit it.
	widest [2]schema.Kind
}

func (b *ballot) count(text string, line int, read func(string, int) (schema.Value, bool), readAlike bool) {
	first, firstFits := read(text, 0)
	second, secondFits := first, firstFits
	if !readAlike {
		second, secondFits = read(text, 1)
	}
	switch {
	case !firstFits && !secondFits:
		b.neither, b.misfitLine = b.neither+1, line
	case !secondFits:
		b.only[0]++
	case !firstFits:
		b.only[1]++
	case b.doubt == "" && !schema.Equal(first, second):
		b.doubt, b.doubtLine = strings.Clone(text), line
	}
	b.widest[0], b.widest[1] = widen(b.widest[0], first.Kind()), widen(b.widest[1], second.Kind())
}

// winner is the spelling that more values need, and whether any value tells.
func (b *ballot) winner() (spelling int, clear bool) {
	if b.only[1] > b.only[0] {
		return 1, true
	}
	return 0, b.only[0] > b.only[1]
}

func (b *ballot) unanimous() bool { return b.neither == 0 && min(b.only[0], b.only[1]) == 0 }

// widen is the kind that holds values of both; JSON if they have nothing in common.
func widen(a, b schema.Kind) schema.Kind {
	hasDay := func(k schema.Kind) bool { return k == schema.Date || k.IsTimestamp() }
	if a == b || min(a, b) == schema.Null || a.IsNumeric() && b.IsNumeric() || hasDay(a) && hasDay(b) {
		return max(a, b)
	}
	return schema.JSON
}

// field is one column of a file: what the survey has seen of it, and then how it is read.
type field struct {
	name string
	// target is nil until the table exists.
	target *schema.Column

	numbers, moments         ballot
	values                   int
	code, notBool, notUUID   bool
	jsonKind                 schema.Kind
	scales                   [2]int32
	decimalMark, orderOfDate int
}

func (f *field) mayBe(is func(schema.Kind) bool, b *ballot) bool {
	if f.target != nil {
		return is(f.target.Type.Kind)
	}
	return b.neither <= 1 // one misfit may be a stray row
}

func isMoment(kind schema.Kind) bool { return schema.Date <= kind && kind <= schema.TimestampTZ }

// isMissing reports how people leave out a value that is not text.
func isMissing(trimmed string) bool { return trimmed == "" || strings.EqualFold(trimmed, "NULL") }

func (f *field) survey(c cell, line int) {
	f.jsonKind = widen(f.jsonKind, c.Kind())
	text := strings.TrimSpace(c.Text())
	if c.Kind() != schema.Varchar || isMissing(text) {
		return
	}
	f.values++
	if f.mayBe(schema.Kind.IsNumeric, &f.numbers) {
		f.numbers.count(text, line, readNumber, !strings.ContainsAny(text, ".,"))
	}
	if f.mayBe(isMoment, &f.moments) {
		f.moments.count(text, line, readMoment, len(text) > 4 && text[4] == '-' && text[2] != '-' && text[1] != '-')
	}
	if f.target != nil {
		return
	}
	f.code = f.code || looksLikeCode(text)
	f.notBool = f.notBool || !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false")
	if !f.notUUID {
		_, err := schema.Convert(schema.StringValue(text), schema.TypeOf(schema.UUID))
		f.notUUID = err != nil || len(text) != len("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
	}
	for mark := 0; mark < 2 && f.numbers.neither == 0; mark++ {
		value, _ := readNumber(text, mark)
		if f.scales[mark] = max(f.scales[mark], value.Type().Scale); strings.ContainsAny(text, "eE") {
			f.scales[mark] = math.MaxInt32
		}
	}
}

func (f *field) isNumeric(fromJSON bool) bool {
	if f.target != nil {
		return f.target.Type.Kind.IsNumeric()
	}
	return f.values > 0 && !fromJSON && !f.code && f.numbers.unanimous()
}

func (f *field) isTemporal() bool {
	if f.target != nil {
		return isMoment(f.target.Type.Kind)
	}
	return f.values > 0 && f.moments.unanimous() && isMoment(max(f.moments.widest[0], f.moments.widest[1]))
}

// inferType is the narrowest sensible type that holds all the field's values exactly.
func (f *field) inferType(fromJSON bool) schema.Type {
	const mostScale, precision = 10, 38
	scale := f.scales[f.decimalMark]
	switch {
	case fromJSON && f.jsonKind != schema.Varchar:
		return schema.TypeOf(cmp.Or(f.jsonKind, schema.Varchar))
	case f.isNumeric(fromJSON) && scale > 0 && scale <= mostScale:
		return schema.DecimalType(precision, scale)
	case f.isNumeric(fromJSON):
		return schema.TypeOf(f.numbers.widest[f.decimalMark])
	case f.isTemporal():
		return schema.TypeOf(f.moments.widest[f.orderOfDate])
	case f.values > 0 && !f.notBool && !fromJSON:
		return schema.TypeOf(schema.Boolean)
	case f.values > 0 && !f.notUUID:
		return schema.TypeOf(schema.UUID)
	default:
		return schema.TypeOf(schema.Varchar)
	}
}

// choice is one way in which a file's spelling may be in doubt.
type choice struct {
	flag     string
	names    [2]string
	ballot   func(*field) *ballot
	spelling func(*field) *int
}

var (
	decimalChoice = choice{"--decimal", [2]string{"point", "comma"}, func(f *field) *ballot { return &f.numbers }, func(f *field) *int { return &f.decimalMark }}
	dateChoice    = choice{"--date-order", [2]string{"dmy", "mdy"}, func(f *field) *ballot { return &f.moments }, func(f *field) *int { return &f.orderOfDate }}
)

// settle picks each field's spelling: the one asked for, or that its own values show, or that all the other fields' show.
// A value that could still mean two things is refused, unless it fits the presumption.
func (c choice) settle(fields []*field, asked string, presumed func(doubt string) bool) error {
	if asked != "" && asked != c.names[0] && asked != c.names[1] {
		return fmt.Errorf("%s is %s or %s, not %q", c.flag, c.names[0], c.names[1], asked)
	}
	var others ballot
	for _, f := range fields {
		if spelling, clear := c.ballot(f).winner(); clear {
			others.only[spelling]++
		}
	}
	for _, f := range fields {
		votes := c.ballot(f)
		spelling, clear := votes.winner()
		if !clear && others.unanimous() {
			spelling, clear = others.winner()
		}
		switch {
		case asked != "":
			spelling = map[string]int{c.names[1]: 1}[asked]
		case !clear && votes.doubt != "" && !presumed(votes.doubt):
			return fmt.Errorf("line %d, column %s: %q is ambiguous; say %s %s or %s %s", votes.doubtLine, f.name, votes.doubt, c.flag, c.names[0], c.flag, c.names[1])
		}
		*c.spelling(f) = spelling
	}
	return nil
}

// read converts a cell to the type of the field's column.
func (f *field) read(c cell, fromJSON bool) (schema.Value, error) {
	value, kind := c.Value, f.target.Type.Kind
	switch text := strings.TrimSpace(c.Text()); {
	case value.IsNull():
	case kind == schema.JSON && fromJSON:
		value = schema.Document(value)
	case value.Kind() != schema.Varchar || kind == schema.Varchar || kind == schema.Binary:
	case isMissing(text) && (kind != schema.JSON || text == ""):
		value = schema.Value{}
	case kind.IsNumeric():
		number, ok := readNumber(text, f.decimalMark)
		if !ok && strings.ContainsAny(text, "0123456789") {
			return value, schema.Errorf(schema.CodeBadValue, "%s is not a valid number", value.Literal())
		}
		if ok {
			value = number
		}
	case isMoment(kind):
		moment, ok := readMoment(text, f.orderOfDate)
		if !ok {
			return value, schema.Errorf(schema.CodeBadValue, "%s is not a valid %s with a year of four digits", value.Literal(), kind)
		}
		value = moment
	case kind == schema.Boolean && (strings.EqualFold(text, "yes") || strings.EqualFold(text, "no")):
		value = schema.BoolValue(strings.EqualFold(text, "yes"))
	}
	if value.IsNull() && f.target.NotNull && !f.target.Generated {
		return value, schema.Errorf(schema.CodeNotNull, "it needs a value")
	}
	value, err := schema.Convert(value, f.target.Type)
	if value.Kind() == schema.JSON && strings.Contains(value.Text(), "$") {
		value = schema.Document(unlabelled(value))
	}
	return value, err
}
