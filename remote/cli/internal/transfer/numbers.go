package transfer

import (
	"strings"
	"unicode/utf8"

	"github.com/troupe-db/troupe/schema"
)

// A number is spelt with a decimal point or a decimal comma; the other mark, a space or an apostrophe may group its thousands.
const (
	decimalPoint = iota
	decimalComma
)

const decimalMarks = ".,"

var groupMarks = [...]string{decimalPoint: ", \u00a0\u202f'’", decimalComma: ". \u00a0\u202f'’"}

// readNumber reads a number under one of the two spellings.
func readNumber(text string, mark int) (schema.Value, bool) {
	if value, ok := schema.ParseShort(text, decimalMarks[mark]); ok {
		return value, true
	}
	sign, text := cutSign(text)
	exponent := ""
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		text, exponent = text[:at], text[at:]
	}
	whole, fraction, hasMark := strings.Cut(text, decimalMarks[mark:mark+1])
	whole, isGrouped := ungroup(whole, groupMarks[mark])
	if !isGrouped || !isDigits(fraction) || whole == "" && fraction == "" {
		return schema.Value{}, false
	}
	if hasMark {
		whole += "."
	}
	value, err := schema.ParseExact(sign + whole + fraction + exponent)
	return value, err == nil
}

// cutSign also knows how accountants write a minus: (12.50) and 12.50-.
func cutSign(text string) (sign, rest string) {
	for _, form := range [...]struct{ before, after string }{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if inner, begins := strings.CutPrefix(text, form.before); begins && strings.HasSuffix(inner, form.after) {
			return "-", strings.TrimSuffix(inner, form.after)
		}
	}
	return "", strings.TrimPrefix(text, "+")
}

// ungroup returns the digits of a whole number, and whether any marks among them set off thousands.
func ungroup(text, marks string) (digits string, ok bool) {
	first := countDigits(text)
	if first == len(text) {
		return text, true
	}
	if first == 0 || first > 3 || text[0] == '0' {
		return "", false
	}
	joined := append(make([]byte, 0, 32), text[:first]...)
	for rest := text[first:]; rest != ""; rest = rest[3:] {
		mark, width := utf8.DecodeRuneInString(rest)
		if rest = rest[width:]; countDigits(rest) != 3 || !strings.ContainsRune(marks, mark) {
			return "", false
		}
		joined = append(joined, rest[:3]...)
	}
	return string(joined), true
}

// countDigits counts those with which a text begins.
func countDigits(text string) (count int) {
	for count < len(text) && '0' <= text[count] && text[count] <= '9' {
		count++
	}
	return count
}

func isDigits(text string) bool { return countDigits(text) == len(text) }

// looksLikeCode reports a name that could pass for a quantity: a postcode such as 0171, a telephone number,
// or a product code such as 12E3. Programs write an exponent with a sign, or after a fraction.
func looksLikeCode(text string) bool {
	switch digits := countDigits(text); {
	case text[0] == '+', text[0] == '0' && digits > 1:
		return true
	case digits > 0 && digits+1 < len(text) && (text[digits] == 'E' || text[digits] == 'e'):
		return isDigits(text[digits+1:])
	default:
		return strings.Contains(text, " ") && !strings.ContainsAny(text, decimalMarks)
	}
}
