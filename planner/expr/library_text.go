package expr

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/troupe-db/troupe/schema"
)

// Positions and lengths count code points, from 1.
var textFunctions = definitions{
	OpConcat: {signature: takes(anything, anything).typedBy(typeConcatenation), compute: concatenate, kernel: concatenateVectors},
	"CONCAT": {signature: takes(text).orMore().gives(schema.Varchar), acceptsNull: true, compute: concatenate, kernel: concatenateVectors},
	"CONCAT_WS": {
		signature: takes(text, text).orMore().gives(schema.Varchar), acceptsNull: true,
		compute: func(in *invocation) (schema.Value, error) { return in.joined(in.args[1:], in.text(0)) },
	},

	"LENGTH": {
		signature: takes(textOrBytes).gives(schema.BigInt), total: true, kernel: lengthVector,
		compute: func(in *invocation) (schema.Value, error) { return schema.IntValue(length(in.args[0])), nil },
		aliases: []string{"CHAR_LENGTH", "CHARACTER_LENGTH"},
	},
	"ASCII": {signature: takes(text).gives(schema.BigInt), total: true, compute: firstCodePoint},
	"CHAR":  {signature: takes(integer).gives(schema.Varchar), compute: fromCodePoint, aliases: []string{"CHR"}},

	"LOWER": caseFunction(strings.ToLower, 'A', "LCASE"),
	"UPPER": caseFunction(strings.ToUpper, 'a', "UCASE"),
	"LTRIM": trimFunction(strings.TrimLeft),
	"RTRIM": trimFunction(strings.TrimRight),
	"TRIM":  trimFunction(strings.Trim),

	"SUBSTRING": sliceFunction(takes(text, integer).optionally(integer), substring, "SUBSTR"),
	"LEFT":      sliceFunction(takes(text, integer), leftPart),
	"RIGHT":     sliceFunction(takes(text, integer), rightPart),
	"LPAD":      padFunction(func(s, padding string) string { return padding + s }),
	"RPAD":      padFunction(func(s, padding string) string { return s + padding }),
	"REPEAT": {
		signature: takes(text, integer).gives(schema.Varchar),
		compute:   func(in *invocation) (schema.Value, error) { return in.repeated(in.text(0), in.integer(1)) },
	},
	"SPACE": {
		signature: takes(integer).gives(schema.Varchar),
		compute:   func(in *invocation) (schema.Value, error) { return in.repeated(" ", in.integer(0)) },
	},
	"REPLACE":   {signature: takes(text, text).optionally(text).gives(schema.Varchar), compute: replace},
	"TRANSLATE": {signature: takes(text, text, text).gives(schema.Varchar), total: true, compute: translate},
	"INSERT":    {signature: takes(text, integer, integer, text).gives(schema.Varchar), compute: overlay},
	"INSTR":     searchFunction(0, 1),
	"LOCATE":    searchFunction(1, 0, "POSITION"),
}

func textOrBytes(arg Expr) (Expr, error) {
	if arg.Type().Kind == schema.Binary {
		return arg, nil
	}
	return text(arg)
}

// typeConcatenation joins two binary strings as they are, and anything else as text.
func typeConcatenation(args []Expr) (t schema.Type, err error) {
	if every(args, func(arg Expr) bool { return arg.Type().Kind == schema.Binary }) {
		return schema.TypeOf(schema.Binary), nil
	}
	for i := 0; i < len(args) && err == nil; i++ {
		args[i], err = text(args[i])
	}
	return schema.TypeOf(schema.Varchar), err
}

// checkSize refuses a string before it is made, if no row could hold it.
func (in *invocation) checkSize(count int64, bytesEach int) error {
	if bytesEach > 0 && count > int64(schema.MaxEntryBytes/bytesEach) {
		return schema.Errorf(schema.CodeLimit, "the result of %s exceeds the limit of %d bytes for a value", in.Op, schema.MaxEntryBytes)
	}
	return nil
}

func concatenate(in *invocation) (schema.Value, error) { return in.joined(in.args, "") }

// joined skips NULLs.
func (in *invocation) joined(parts []schema.Value, separator string) (schema.Value, error) {
	joined, between := in.buffer[:0], ""
	for _, part := range parts {
		if !part.IsNull() {
			joined, between = append(append(joined, between...), part.Text()...), separator
		}
		if err := in.checkSize(1, len(joined)); err != nil {
			return schema.Value{}, err
		}
	}
	in.buffer = joined
	return schema.BytesValue(in.Typ.Kind, joined), nil
}

func (in *invocation) repeated(s string, count int64) (schema.Value, error) {
	if err := in.checkSize(count, len(s)); err != nil {
		return schema.Value{}, err
	}
	return schema.StringValue(strings.Repeat(s, int(max(count, 0)))), nil
}

func length(v schema.Value) int64 {
	if v.Kind() == schema.Binary {
		return int64(len(v.Text()))
	}
	return characters(v.Text())
}

func characters(s string) int64 {
	if isASCII(s) {
		return int64(len(s))
	}
	return int64(utf8.RuneCountInString(s))
}

func firstCodePoint(in *invocation) (schema.Value, error) {
	if r, size := utf8.DecodeRuneInString(in.text(0)); size > 0 {
		return schema.IntValue(int64(r)), nil
	}
	return schema.Value{}, nil
}

func fromCodePoint(in *invocation) (schema.Value, error) {
	code := in.integer(0)
	if code != int64(rune(code)) || !utf8.ValidRune(rune(code)) {
		return schema.Value{}, invalidArgument("%d is not the code point of a character", code)
	}
	return schema.StringValue(string(rune(code))), nil
}

// caseFunction is LOWER or UPPER, which changes the ASCII letters that start at firstLetter, among others.
func caseFunction(change func(string) string, firstLetter byte, alias string) *definition {
	return &definition{
		signature: takes(text).gives(schema.Varchar), total: true, aliases: []string{alias},
		compute: func(in *invocation) (schema.Value, error) { return schema.StringValue(change(in.text(0))), nil },
		kernel: func(n *callNode, out *schema.Vector, rows []int32) bool {
			changeCase(out, n.operands[0], rows, firstLetter, change)
			return true
		},
	}
}

func trimFunction(trim func(s, cutset string) string) *definition {
	return &definition{
		signature: takes(text).optionally(text).gives(schema.Varchar), total: true,
		compute: func(in *invocation) (schema.Value, error) {
			return schema.StringValue(trim(in.text(0), in.textOr(1, " "))), nil
		},
	}
}

// A slicer finds a part of s, as byte offsets, from up to two numbers. One that a call leaves out is the largest.
type slicer func(s string, a, b int64) (start, end int)

func sliceFunction(s signature, slice slicer, aliases ...string) *definition {
	return &definition{
		signature: s.gives(schema.Varchar), total: true, aliases: aliases, kernel: slice.sliceVector,
		compute: func(in *invocation) (schema.Value, error) {
			start, end := slice(in.text(0), in.integer(1), in.integerOr(2, math.MaxInt64))
			return schema.StringValue(in.text(0)[start:end]), nil
		},
	}
}

// substring counts a negative position from the end.
func substring(s string, position, count int64) (start, end int) {
	if position < 0 {
		position += characters(s) + 1
	}
	start = offsetOf(s, max(position, 1)-1)
	return start, start + offsetOf(s[start:], count)
}

func leftPart(s string, count, _ int64) (start, end int) { return 0, offsetOf(s, count) }

func rightPart(s string, count, _ int64) (start, end int) {
	return offsetOf(s, characters(s)-max(count, 0)), len(s)
}

// offsetOf is the length in bytes of the first count characters of s, or of all that it has.
func offsetOf(s string, count int64) int {
	if count >= int64(len(s)) {
		return len(s)
	}
	if count >= 0 && isASCII(s[:count]) {
		return int(count)
	}
	for offset := range s {
		if count--; count < 0 {
			return offset
		}
	}
	return len(s)
}

func padFunction(attach func(s, padding string) string) *definition {
	return &definition{
		signature: takes(text, integer).optionally(text).gives(schema.Varchar),
		compute: func(in *invocation) (schema.Value, error) {
			s, width, filler := in.text(0), max(in.integer(1), 0), in.textOr(2, " ")
			missing := width - characters(s)
			if missing <= 0 || filler == "" {
				return schema.StringValue(s[:offsetOf(s, width)]), nil
			}
			whole, err := in.repeated(filler, missing/characters(filler))
			return schema.StringValue(attach(s, whole.Text()+filler[:offsetOf(filler, missing%characters(filler))])), err
		},
	}
}

func replace(in *invocation) (schema.Value, error) {
	s, old, with := in.text(0), in.text(1), in.textOr(2, "")
	if old == "" {
		return in.args[0], nil
	}
	in.buffer = in.buffer[:0]
	for found := true; found; {
		var before string
		before, s, found = strings.Cut(s, old)
		if in.buffer = append(in.buffer, before...); found {
			in.buffer = append(in.buffer, with...)
		}
		if err := in.checkSize(1, len(in.buffer)); err != nil {
			return schema.Value{}, err
		}
	}
	return schema.BytesValue(schema.Varchar, in.buffer), nil
}

// translate drops the characters that have no counterpart.
func translate(in *invocation) (schema.Value, error) {
	from, to := []rune(in.text(1)), []rune(in.text(2))
	return schema.StringValue(strings.Map(func(r rune) rune {
		switch i := slices.Index(from, r); {
		case i < 0:
			return r
		case i < len(to):
			return to[i]
		default:
			return -1
		}
	}, in.text(0))), nil
}

// overlay is INSERT(s, position, count, new). A position outside s changes nothing.
func overlay(in *invocation) (schema.Value, error) {
	s, position := in.text(0), in.integer(1)
	if position < 1 || position > characters(s)+1 {
		return in.args[0], nil
	}
	start, end := substring(s, position, in.integer(2))
	return in.joined([]schema.Value{schema.StringValue(s[:start]), in.args[3], schema.StringValue(s[end:])}, "")
}

// searchFunction takes the text and what is sought as the given arguments, and then where to start.
func searchFunction(within, sought int, aliases ...string) *definition {
	return &definition{
		signature: takes(text, text).optionally(integer).gives(schema.BigInt), total: true, aliases: aliases,
		compute: func(in *invocation) (schema.Value, error) {
			return schema.IntValue(locate(in.text(within), in.text(sought), in.integerOr(2, 1))), nil
		},
	}
}

// locate searches backward from a negative position, and gives 0 if it finds nothing.
func locate(s, sought string, position int64) int64 {
	start, _ := substring(s, position, 0)
	found := -1
	switch count := characters(s); {
	case position < -count || position > count+1:
	case position < 0:
		found = strings.LastIndex(s[:min(start+len(sought), len(s))], sought)
	default:
		if i := strings.Index(s[start:], sought); i >= 0 {
			found = start + i
		}
	}
	if found < 0 {
		return 0
	}
	return characters(s[:found]) + 1
}
