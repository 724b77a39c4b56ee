package fulltext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/troupe-db/troupe/schema"
)

// AppendWords appends a text's words, as Unicode's annex 29 finds them, folded. They may share the text's memory.
func AppendWords(list []string, text string) []string {
	for segments := words.FromString(fold(text)); segments.Next(); {
		if word := segments.Value(); strings.ContainsFunc(word, isAlphanumeric) {
			list = append(list, shortened(word))
		}
	}
	return list
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// fold removes the differences of case, of composition and of width. Accents stay.
func fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			folded := cases.Fold().String(norm.NFKC.String(strings.ToValidUTF8(text, " ")))
			return strings.ReplaceAll(norm.NFC.String(folded), "’", "'")
		}
	}
	return strings.ToLower(text)
}

func shortened(word string) string {
	if len(word) <= schema.MaxTextWordBytes {
		return word
	}
	return strings.ToValidUTF8(word[:schema.MaxTextWordBytes], "")
}
