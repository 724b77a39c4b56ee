package transfer

import (
	"cmp"
	"math"
	"strings"

	"github.com/google/uuid"

	"github.com/troupe-db/troupe/schema"
)

// widen is the kind that holds values of both; JSON if they have nothing in common.
func widen(a, b schema.Kind) schema.Kind {
	if a == b || min(a, b) == schema.Null || a.IsNumeric() && b.IsNumeric() || a.HasDay() && b.HasDay() {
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

func isMoment(kind schema.Kind) bool { return schema.Date <= kind && kind <= schema.TimestampTZ }

// isMissing reports how people leave out a value that is not text.
func isMissing(trimmed string) bool { return trimmed == "" || strings.EqualFold(trimmed, "NULL") }

// survey looks at the field's cell in each of some rows.
func (f *field) survey(rows []record, place int) {
	for i := 0; i < len(rows) && f.hasMoreToLearn(); i++ {
		if rows[i].fault != nil || place >= len(rows[i].cells) {
			continue
		}
		c := &rows[i].cells[place]
		f.jsonKind = widen(f.jsonKind, c.Kind())
		switch text := strings.TrimSpace(c.Text()); {
		case c.Kind() != schema.Varchar || isMissing(text):
		case f.target == nil:
			f.surveyType(text, rows[i].line)
		default:
			f.surveySpelling(text, rows[i].line)
		}
	}
}

// hasMoreToLearn is true throughout of a column that is to be created, since its type must hold every value.
func (f *field) hasMoreToLearn() bool {
	return f.target == nil || f.target.Type.Kind.IsNumeric() && !f.numbers.isDecided() || isMoment(f.target.Type.Kind) && !f.moments.isDecided()
}

func (f *field) surveySpelling(text string, line int) {
	switch isNumber := f.target.Type.Kind.IsNumeric(); {
	case isNumber && !isDigits(text):
		f.numbers.count(text, line, readNumber, false)
	case !isNumber && !beginsWithYear(text):
		f.moments.count(text, line, readMoment, false)
	}
}

func (f *field) surveyType(text string, line int) {
	const strayRows = 1
	f.values++
	if f.numbers.neither <= strayRows {
		f.code = f.code || looksLikeCode(text)
		for mark, value := range f.numbers.count(text, line, readNumber, isDigits(text)) {
			if f.scales[mark] = max(f.scales[mark], value.Type().Scale); value.Kind() == schema.Decimal && strings.ContainsAny(text, "eE") {
				f.scales[mark] = math.MaxInt32
			}
		}
	}
	if f.moments.neither == 0 {
		f.moments.count(text, line, readMoment, beginsWithYear(text))
	}
	f.notBool = f.notBool || !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false")
	f.notUUID = f.notUUID || len(text) != len("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11") || uuid.Validate(text) != nil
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

// read converts a cell to the type of the field's column.
func (f *field) read(value schema.Value, fromJSON bool) (_ schema.Value, err error) {
	switch kind := f.target.Type.Kind; {
	case value.IsNull():
	case kind == schema.JSON && fromJSON:
		value = schema.Document(value)
	case value.Kind() == schema.Varchar && kind != schema.Varchar && kind != schema.Binary:
		if value, err = f.parse(value); err != nil {
			return value, err
		}
	}
	if value.IsNull() && f.target.NotNull && !f.target.Generated {
		return value, schema.Errorf(schema.CodeNotNull, "it needs a value")
	}
	value, err = schema.Convert(value, f.target.Type)
	if value.Kind() == schema.JSON && strings.Contains(value.Text(), "$") {
		value = schema.Document(unlabelled(value))
	}
	return value, err
}

// parse reads what files spell otherwise than SQL does, and returns any other text as it is.
func (f *field) parse(written schema.Value) (schema.Value, error) {
	switch text, kind := strings.TrimSpace(written.Text()), f.target.Type.Kind; {
	case isMissing(text) && (kind != schema.JSON || text == ""):
		return schema.Value{}, nil
	case kind.IsNumeric():
		if number, ok := readNumber(text, f.decimalMark); ok {
			return number, nil
		} else if strings.ContainsAny(text, "0123456789") { // Else it may be NaN or Infinity.
			return written, schema.Errorf(schema.CodeBadValue, "%s is not a valid number", written.Literal())
		}
	case isMoment(kind):
		moment, ok := readMoment(text, f.orderOfDate)
		if !ok {
			return written, schema.Errorf(schema.CodeBadValue, "%s is not a valid %s with a year of four digits", written.Literal(), kind)
		}
		if moment.Kind() == schema.TimestampTZ && kind != schema.TimestampTZ && !isInUTC(text) {
			return written, schema.Errorf(schema.CodeBadValue, "%s has a time zone, which a %s cannot keep; use TIMESTAMP WITH TIME ZONE", written.Literal(), kind)
		}
		return moment, nil
	case kind == schema.Boolean && (strings.EqualFold(text, "yes") || strings.EqualFold(text, "no")):
		return schema.BoolValue(strings.EqualFold(text, "yes")), nil
	}
	return written, nil
}
