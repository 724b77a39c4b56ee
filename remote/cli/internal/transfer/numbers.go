package transfer

import (
	"regexp"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// A number is spelt with a decimal point or a decimal comma; the other mark, a space or an apostrophe may group its thousands.
const (
	decimalPoint = iota
	decimalComma
)

var (
	numberSyntax = [...]*regexp.Regexp{
		decimalPoint: regexp.MustCompile(`^[-+−]?(?:\d+|[1-9]\d{0,2}(?:[, \x{a0}\x{202f}'’]\d{3})+|)(?:\.\d*)?(?:[eE][-+]?\d+)?$`),
		decimalComma: regexp.MustCompile(`^[-+−]?(?:\d+|[1-9]\d{0,2}(?:[. \x{a0}\x{202f}'’]\d{3})+|)(?:,\d*)?(?:[eE][-+]?\d+)?$`),
	}
	accountantsMinus = regexp.MustCompile(`^(?:\(([\d.,]+)\)|([\d.,]+)-)$`)
	plainForms       = [...]*strings.Replacer{
		decimalPoint: strings.NewReplacer(",", "", " ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "−", "-"),
		decimalComma: strings.NewReplacer(".", "", ",", ".", " ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "−", "-"),
	}
)

// readNumber reads a number under one of the two spellings.
func readNumber(text string, mark int) (schema.Value, bool) {
	if value, ok := readShortNumber(text, ".,"[mark]); ok {
		return value, true
	}
	text = accountantsMinus.ReplaceAllString(text, "-$1$2")
	if !strings.ContainsAny(text, "0123456789") || !numberSyntax[mark].MatchString(text) {
		return schema.Value{}, false
	}
	value, err := schema.ParseExact(plainForms[mark].Replace(text))
	return value, err == nil
}

// readShortNumber is the quick way for nearly every number: a few digits, perhaps a sign and a mark.
func readShortNumber(text string, mark byte) (schema.Value, bool) {
	const mostDigits = 18
	digits, negative := strings.CutPrefix(text, "-")
	var n int64
	scale := 0
	for i := range len(digits) {
		switch digit := digits[i]; {
		case digit == mark && scale == 0 && i+1 < len(digits):
			scale = len(digits) - i - 1
		case digit < '0' || digit > '9' || i >= mostDigits:
			return schema.Value{}, false
		default:
			n = 10*n + int64(digit-'0')
		}
	}
	if negative {
		n = -n
	}
	if scale == 0 {
		return schema.IntValue(n), digits != ""
	}
	return schema.ScaledValue(n, int32(scale)), true
}

// looksLikeCode reports digits that are a name rather than a quantity: a postcode such as 0171, or a telephone number.
func looksLikeCode(text string) bool {
	return len(text) > 1 && (text[0] == '+' || text[0] == '0' && '0' <= text[1] && text[1] <= '9') ||
		strings.Contains(text, " ") && !strings.ContainsAny(text, ".,")
}
