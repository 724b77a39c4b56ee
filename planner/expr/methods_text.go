package expr

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/troupe-db/troupe/schema"
)

// textMethods are those of Java's strings, but that positions count code points.
func textMethods() []method {
	const str, number = schema.ClassText, schema.ClassNumber
	one, two, three := on(str), on(str, str), on(str, str, str)
	changing := func(name string, change func(string) string) method {
		return one.is(name, schema.Varchar, func(args []schema.Value) schema.Value { return schema.StringValue(change(args[0].Text())) })
	}
	testing := func(name string, holds func(a, b string) bool) method {
		return two.tests(name, func(args []schema.Value) bool { return holds(args[0].Text(), args[1].Text()) })
	}
	finding := func(name string, find func(s, part string) int) method {
		return two.counts(name, func(args []schema.Value) int { return positionAt(args[0].Text(), find(args[0].Text(), args[1].Text())) })
	}
	return []method{
		changing("toUpperCase", strings.ToUpper), changing("toLowerCase", strings.ToLower), changing("trim", strings.TrimSpace),
		one.is("intern", schema.Varchar, func(args []schema.Value) schema.Value { return args[0] }),
		testing("startsWith", strings.HasPrefix), testing("endsWith", strings.HasSuffix), testing("contains", strings.Contains),
		testing("equalsIgnoreCase", strings.EqualFold), testing("contentEquals", func(a, b string) bool { return a == b }),
		finding("indexOf", strings.Index), finding("lastIndexOf", strings.LastIndex),
		on(str, str, number).counts("indexOf", indexFrom),
		one.counts("length", func(args []schema.Value) int { return utf8.RuneCountInString(args[0].Text()) }),
		one.tests("isEmpty", func(args []schema.Value) bool { return args[0].Text() == "" }),
		one.counts("hashCode", javaHashCode),
		one.is("toCharArray", schema.JSON, func(args []schema.Value) schema.Value { return listOfTexts(strings.Split(args[0].Text(), "")) }),
		one.is("getBytes", schema.Binary, func(args []schema.Value) schema.Value { return schema.BytesValue(schema.Binary, args[0].Bytes()) }),
		two.counts("compareToIgnoreCase", func(args []schema.Value) int {
			return strings.Compare(strings.ToLower(args[0].Text()), strings.ToLower(args[1].Text()))
		}),
		on(str, number).is("charAt", schema.Varchar, characterAt),
		on(str, number).is("codePointAt", schema.BigInt, codePointAt),
		on(str, number).is("codePointBefore", schema.BigInt, codePointBefore),
		on(str, number, number).is("codePointCount", schema.BigInt, codePointCount),
		on(str, number, number).is("offsetByCodePoints", schema.BigInt, offsetByCodePoints),
		on(str, number, str, number, number).is("regionMatches", schema.Boolean, regionMatches),
		on(str, schema.ClassBoolean, number, str, number, number).is("regionMatches", schema.Boolean, regionMatches),
		on(str, number).is("substring", schema.Varchar, textBetween), on(str, number, number).is("substring", schema.Varchar, textBetween),
		two.tries("concat", schema.Varchar, func(in *invocation) (schema.Value, error) { return library[OpConcat].compute(in) }),
		three.tries("replace", schema.Varchar, func(in *invocation) (schema.Value, error) { return library["REPLACE"].compute(in) }),
		three.tries("replaceAll", schema.Varchar, regexpReplace), three.tries("replaceFirst", schema.Varchar, replaceFirst),
		two.tries("matches", schema.Boolean, matchesWholly), two.tries("split", schema.JSON, splitAround),
	}
}

// positionAt turns an offset in bytes into one in code points. It keeps -1.
func positionAt(s string, offset int) int {
	if offset < 0 {
		return offset
	}
	return utf8.RuneCountInString(s[:offset])
}

func indexFrom(args []schema.Value) int {
	s := args[0].Text()
	start := offsetOf(s, int64(min(max(args[2].Float(), 0), float64(len(s)))))
	found := strings.Index(s[start:], args[1].Text())
	if found < 0 {
		return found
	}
	return positionAt(s, start+found)
}

func javaHashCode(args []schema.Value) int {
	var hash int32
	for _, unit := range utf16.Encode([]rune(args[0].Text())) {
		hash = 31*hash + int32(unit)
	}
	return int(hash)
}

func characterAt(args []schema.Value) schema.Value {
	return elementAt(&invocation{args: args}).Unwrap()
}

func codePointAt(args []schema.Value) schema.Value {
	for _, character := range characterAt(args).Text() {
		return schema.IntValue(int64(character))
	}
	return schema.Value{}
}

func codePointBefore(args []schema.Value) schema.Value {
	return codePointAt([]schema.Value{args[0], moved(args[1], schema.IntValue(-1))})
}

func codePointCount(args []schema.Value) schema.Value {
	if textBetween(args).IsNull() {
		return schema.Value{}
	}
	return schema.IntValue(args[2].Int() - args[1].Int())
}

func offsetByCodePoints(args []schema.Value) schema.Value {
	to := moved(args[1], args[2])
	if textBetween(args[:2]).IsNull() || textBetween([]schema.Value{args[0], to}).IsNull() {
		return schema.Value{}
	}
	return to
}

// regionMatches takes (s, [ignoreCase,] start, other, its start, length). A region that does not exist matches nothing.
func regionMatches(args []schema.Value) schema.Value {
	ignoreCase, rest := args[1].Kind() == schema.Boolean && args[1].Bool(), args[len(args)-4:]
	region := func(s, start schema.Value) schema.Value {
		return textBetween([]schema.Value{s, start, moved(start, rest[3])})
	}
	a, b := region(args[0], rest[0]), region(rest[1], rest[2])
	return schema.BoolValue(!a.IsNull() && !b.IsNull() && (a.Text() == b.Text() || ignoreCase && strings.EqualFold(a.Text(), b.Text())))
}

// moved is NULL, which is no position, unless both are whole numbers.
func moved(position, by schema.Value) schema.Value {
	if !position.Kind().IsInteger() || !by.Kind().IsInteger() {
		return schema.Value{}
	}
	return schema.IntValue(position.Int() + by.Int())
}

// textBetween is UNDEFINED where Java's substring throws.
func textBetween(args []schema.Value) schema.Value {
	s := args[0].Text()
	length := int64(utf8.RuneCountInString(s))
	bounds := [2]int64{0, length}
	for i, bound := range args[1:] {
		if bounds[i] = bound.Int(); !bound.Kind().IsInteger() {
			return schema.Value{}
		}
	}
	if bounds[0] < 0 || bounds[0] > bounds[1] || bounds[1] > length {
		return schema.Value{}
	}
	return schema.StringValue(s[offsetOf(s, bounds[0]):offsetOf(s, bounds[1])])
}

func listOfTexts(texts []string) schema.Value {
	elements := make([]schema.Value, len(texts))
	for i, s := range texts {
		elements[i] = schema.StringValue(s)
	}
	return schema.ListValue(elements)
}

func matchesWholly(in *invocation) (schema.Value, error) {
	pattern, err := remembered(in, in.text(1), "", func(source, flags string) (*regexpPattern, error) {
		return compileRegexp(`\A(?:`+source+`)\z`, flags)
	})
	if err != nil {
		return schema.Value{}, err
	}
	return schema.BoolValue(pattern.MatchString(in.text(0))), nil
}

func replaceFirst(in *invocation) (schema.Value, error) { return replaceMatches(in, 1) }

// splitAround drops the empty parts at the end, as Java does.
func splitAround(in *invocation) (schema.Value, error) {
	pattern, err := in.regexp(len(in.args))
	if err != nil {
		return schema.Value{}, err
	}
	parts := pattern.Split(in.text(0), -1)
	for in.text(0) != "" && len(parts) > 0 && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	return listOfTexts(parts), nil
}
