package fulltext_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner/fulltext"
	"github.com/troupe-db/troupe/schema"
)

func TestFulltext(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "fulltext")
}

var fields = []string{"title", "body"}

// rows are named by the letters from a.
var rows = [][2]string{
	{"The Red Fox", "a quick red fox jumps"},
	{"Red", "the fax is red, and old"},
	{"Foxes", "fox and a dog that is red"},
	{"", "Wi-Fi costs 3.50 (a+b) in the STRASSE"},
	{"Buffalo", "buffalo buffalo dog"},
}

// found lists the rows that match, and checks that an index would lead to each.
func found(text string) (names string) {
	GinkgoHelper()
	matcher, err := fulltext.NewMatcher(text, fields)
	Expect(err).NotTo(HaveOccurred())
	query, _ := fulltext.Parse(text)
	loose, err := fulltext.NewMatcher(query.Loosened(), fields)
	Expect(err).NotTo(HaveOccurred(), text)
	for i, row := range rows {
		for field, value := range row {
			matcher.Read(field, value)
			loose.Read(field, value)
		}
		if !matcher.Matches() {
			continue
		}
		names += string(rune('a' + i))
		Expect(loose.Matches()).To(BeTrue(), text)
		for _, spans := range query.Needs() {
			Expect(fulltext.AppendWords(nil, row[0]+" "+row[1])).To(ContainElement(Satisfy(func(word string) bool {
				return slices.ContainsFunc(spans, func(s fulltext.Span) bool {
					return s.Low <= word && word < s.High && (s.Admits == nil || s.Admits(word))
				})
			})), text)
		}
	}
	return names
}

var _ = DescribeTable("words", func(text, want string) {
	Expect(strings.Join(fulltext.AppendWords(nil, text), "|")).To(Equal(want))
},
	Entry(nil, "Don't e-mail, DON’T: 3.14!", "don't|e|mail|don't|3.14"),
	Entry(nil, "Straße ΟΔΟΣ οδος Привет", "strasse|οδοσ|οδοσ|привет"),
	Entry(nil, "Cafe\u0301 café ＡＢＣ ﬁn", "café|café|abc|fin"),
	Entry(nil, "東京タワー a\x00b \xff", "東|京|タワー|a|b"),
	Entry("that are too long", strings.Repeat("é", 200), strings.Repeat("é", 127)),
)

var _ = DescribeTable("a query finds", func(text, want string) { Expect(found(text)).To(Equal(want)) },
	Entry(nil, "", ""), Entry(nil, "...", ""), Entry(nil, "FOX", "ac"), Entry(nil, "straße", "d"),
	Entry(nil, "old fox", "abc"), Entry(nil, "old OR fox", "abc"), Entry(nil, "old || fox", "abc"), Entry(nil, "old and jumps", "abc"),
	Entry(nil, "red AND fox", "ac"), Entry(nil, "red && fox", "ac"), Entry(nil, "+red +dog", "c"), Entry(nil, "+red dog", "abc"),
	Entry(nil, "red NOT fox", "b"), Entry(nil, "red -fox", "b"), Entry(nil, "red !fox", "b"), Entry(nil, "red AND NOT fox", "b"),
	Entry(nil, "-fox", ""), Entry(nil, "NOT fox", ""), Entry(nil, "NOTHING ORANGE old", "b"),
	Entry(nil, `"red fox"`, "a"), Entry(nil, `"fox red"`, ""), Entry(nil, `"fox red"~1`, ""), Entry(nil, `"fox red"~2`, "a"),
	Entry(nil, `"fox red"~5`, "ac"), Entry(nil, `"fox a"`, ""), Entry(nil, `"buffalo buffalo"`, "e"), Entry(nil, `"red red"~9`, ""),
	Entry(nil, "title:fox", "a"), Entry(nil, "TITLE:fox dog", "ace"), Entry(nil, "title:(fox dog)", "a"), Entry(nil, "(old OR dog) AND red", "bc"),
	Entry(nil, "f?x", "abc"), Entry(nil, "title:Fo*", "ac"), Entry(nil, "b*l?", "e"), Entry(nil, "/f[ao]x/", "abc"), Entry(nil, "/o|ol|old/", "b"),
	Entry(nil, "bufaloo~", "e"), Entry(nil, "bufaloo~1", ""), Entry(nil, "fxo~1", "ac"), Entry(nil, "ubffaol~", "e"), Entry(nil, "fox~0^3", "ac"),
	Entry(nil, "title:[buffalo TO fox]", "ae"), Entry(nil, "title:{buffalo TO fox}", ""), Entry(nil, "title:{red TO *]", "a"),
	Entry(nil, `\(b\+c\)`, "d"), Entry(nil, `fo\*`, ""), Entry(nil, "wi-fi", "d"), Entry(nil, "3.50", "d"),
)

var _ = DescribeTable("a query is refused", func(text string, code schema.Code) {
	_, err := fulltext.NewMatcher(text, fields)
	Expect(schema.CodeOf(err)).To(Equal(code))
},
	Entry(nil, "(red", schema.CodeSyntax), Entry(nil, "red)", schema.CodeSyntax), Entry(nil, `"red`, schema.CodeSyntax),
	Entry(nil, "*ox", schema.CodeSyntax), Entry(nil, "red AND", schema.CodeSyntax), Entry(nil, "OR red", schema.CodeSyntax),
	Entry(nil, "fox~3", schema.CodeSyntax), Entry(nil, "fox^NaN", schema.CodeSyntax), Entry(nil, "/(/", schema.CodeSyntax),
	Entry(nil, "[a m]", schema.CodeSyntax), Entry(nil, `red\`, schema.CodeSyntax), Entry(nil, "titel:red", schema.CodeUnknownColumn),
	Entry("for its depth", strings.Repeat("(", 1e6), schema.CodeLimit),
	Entry("for its words", strings.Repeat("a ", schema.MaxTextWords+1), schema.CodeLimit),
	Entry("for its patterns", strings.Repeat("a* ", schema.MaxTextPatterns+1), schema.CodeLimit),
)

var _ = It("needs of an index no more than a matching row has, whatever is typed", func() {
	pieces := strings.Fields(`red fox dog a f?x fo* AND OR NOT + - ( ) ( ) " " ~ ~1 ^2 title: [ TO ] / \ é`)
	random, matched := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0)), 0
	for range 5000 {
		var text string
		for range 1 + random.IntN(7) {
			text += pieces[random.IntN(len(pieces))] + "  "[:random.IntN(3)]
		}
		if _, err := fulltext.NewMatcher(text, fields); err == nil {
			matched += len(found(text))
		}
	}
	Expect(matched).To(BeNumerically(">", 100))
})

var _ = It("skips no word that is near a misspelt one", func() {
	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	word := func() (letters string) {
		for range 1 + random.IntN(6) {
			letters += []string{"a", "b", "c", "d", "é"}[random.IntN(5)]
		}
		return letters
	}
	words := make([]string, 2000)
	for i := range words {
		words[i] = word()
	}
	slices.Sort(words)
	for range 100 {
		query, err := fulltext.Parse(word() + []string{"~1", "~2"}[random.IntN(2)])
		Expect(err).NotTo(HaveOccurred())
		span := query.Needs()[0][0]
		var reached []string
		for at := 0; at < len(words); at++ {
			if span.Admits(words[at]) {
				reached = append(reached, words[at])
			} else {
				next, _ := slices.BinarySearch(words, span.After(words[at]))
				Expect(next).To(BeNumerically(">", at))
				at = next - 1
			}
		}
		Expect(slices.Equal(reached, slices.DeleteFunc(slices.Clone(words), func(w string) bool { return !span.Admits(w) }))).To(BeTrue())
	}
})
