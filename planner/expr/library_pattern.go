package expr

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/troupe-db/troupe/schema"
)

var patternFunctions = definitions{
	OpLike:           {signature: takes(text, text).optionally(text).gives(schema.Boolean), compute: like, matcher: matchLike},
	"REGEXP_LIKE":    {signature: takes(text, text).optionally(text).gives(schema.Boolean), compute: regexpLike},
	"REGEXP_REPLACE": {signature: takes(text, text, text).optionally(text).gives(schema.Varchar), compute: regexpReplace},
	"REGEXP_SUBSTR": {
		signature: takes(text, text).optionally(integer, integer, text, integer).gives(schema.Varchar), compute: regexpSubstring,
	},
}

func like(in *invocation) (schema.Value, error) {
	pattern, err := remembered(in, in.text(1), in.textOr(2, defaultEscape), parseLike)
	if err != nil {
		return schema.Value{}, err
	}
	return schema.BoolValue(pattern.matches(in.args[0].Bytes())), nil
}

func matchLike(n *callNode, rows, chosen []int32) ([]int32, bool) {
	for i := 1; i < len(n.args); i++ {
		var isConstant bool
		if n.in.args[i], isConstant = n.constant(i); !isConstant {
			return nil, false
		}
	}
	pattern, err := remembered(n.in, n.in.text(1), n.in.textOr(2, defaultEscape), parseLike)
	if err != nil {
		return nil, false
	}
	return keepTexts(n.operands[0], rows, chosen, pattern.matches), true
}

type regexpPattern struct {
	*regexp.Regexp
	// literal is in every match, and far quicker to look for.
	literal string
}

// regexp compiles the second argument with the flags in another.
func (in *invocation) regexp(flags int) (*regexpPattern, error) {
	return remembered(in, in.text(1), in.textOr(flags, ""), compileRegexp)
}

func compileRegexp(pattern, flags string) (*regexpPattern, error) {
	modes := map[rune]string{'i': "(?i)", 'c': "(?-i)", 'n': "(?s)", 'm': "(?m)"}
	var source strings.Builder
	for _, flag := range flags {
		if modes[flag] == "" {
			return nil, invalidArgument("%q is not a flag of a regular expression; the flags are i, c, n and m", flag)
		}
		source.WriteString(modes[flag])
	}
	tree, err := syntax.Parse(source.String()+pattern, syntax.Perl)
	if err != nil {
		return nil, invalidArgument("%v", err)
	}
	return &regexpPattern{regexp.MustCompile(source.String() + pattern), requiredLiteral(tree)}, nil
}

// requiredLiteral is the longest text that plainly is part of every match.
func requiredLiteral(tree *syntax.Regexp) (longest string) {
	switch {
	case tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 && !slices.Contains(tree.Rune, utf8.RuneError):
		return string(tree.Rune)
	case tree.Op == syntax.OpConcat || tree.Op == syntax.OpCapture || tree.Op == syntax.OpPlus:
		for _, part := range tree.Sub {
			if literal := requiredLiteral(part); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

func regexpLike(in *invocation) (schema.Value, error) {
	pattern, err := in.regexp(2)
	if err != nil {
		return schema.Value{}, err
	}
	return schema.BoolValue(strings.Contains(in.text(0), pattern.literal) && pattern.MatchString(in.text(0))), nil
}

func regexpReplace(in *invocation) (schema.Value, error) { return replaceMatches(in, -1) }

// replaceMatches replaces up to most matches, or all if most is negative.
func replaceMatches(in *invocation, most int) (schema.Value, error) {
	pattern, err := in.regexp(3)
	if err != nil {
		return schema.Value{}, err
	}
	var replaced []byte
	s, template, done := in.text(0), goTemplate(in.text(2)), 0
	for _, match := range pattern.FindAllStringSubmatchIndex(s, most) {
		if err := in.checkSize(int64(strings.Count(template, "$")), match[1]-match[0]); err != nil {
			return schema.Value{}, err
		}
		replaced, done = pattern.ExpandString(append(replaced, s[done:match[0]]...), template, s, match), match[1]
		if err := in.checkSize(1, len(replaced)); err != nil {
			return schema.Value{}, err
		}
	}
	return schema.BytesValue(schema.Varchar, append(replaced, s[done:]...)), nil
}

var javaTemplateToken = regexp.MustCompile(`(?s)\\.|\$[\d{]?`)

// goTemplate respells a replacement from Java's syntax, where $1x is group 1 and then x, and a backslash escapes.
// A $ that names no group stands for itself.
func goTemplate(java string) string {
	return javaTemplateToken.ReplaceAllStringFunc(java, func(token string) string {
		switch {
		case token == "$" || token == `\$`:
			return "$$"
		case token == "${":
			return token
		case token[0] == '$':
			return "${" + token[1:] + "}"
		default:
			return token[1:]
		}
	})
}

// regexpSubstring is REGEXP_SUBSTR(s, pattern[, position[, occurrence[, flags[, group]]]]).
func regexpSubstring(in *invocation) (schema.Value, error) {
	pattern, err := in.regexp(4)
	if err != nil {
		return schema.Value{}, err
	}
	position, occurrence, group := in.integerOr(2, 1), in.integerOr(3, 1), in.integerOr(5, 0)
	if position < 1 || occurrence < 1 || group < 0 || group > int64(pattern.NumSubexp()) {
		return schema.Value{}, invalidArgument("%s has no such position, occurrence or group", in.withValues())
	}
	s := in.text(0)[offsetOf(in.text(0), position-1):]
	matches := pattern.FindAllStringSubmatchIndex(s, int(occurrence))
	if int64(len(matches)) < occurrence || matches[occurrence-1][2*group] < 0 {
		return schema.Value{}, nil
	}
	bounds := matches[occurrence-1][2*group:]
	return schema.StringValue(s[bounds[0]:bounds[1]]), nil
}
