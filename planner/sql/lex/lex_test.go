package lex_test

import (
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner/sql/lex"
)

func TestLex(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Lex")
}

var _ = DescribeTable("Split",
	func(script string, statements ...string) {
		Expect(slices.Collect(lex.Split(script))).To(HaveExactElements(statements))
	},
	Entry("cuts at semicolons, and needs none at the end", "a;\r\nb ; c", "a", "b", "c"),
	Entry("leaves out what is empty", "\uFEFF; -- a;\n /* b; */ ;"),
	Entry("looks past quotes", "'a;''' \"b;\" `c;` $$d;$$; e", "'a;''' \"b;\" `c;` $$d;$$", "e"),
	Entry("knows no backslash escapes", `'a\'; b`, `'a\'`, "b"),
	Entry("hands on a faulty statement", "1x; 'open; b", "1x", "'open; b"),
	Entry("hands on a comment that is never closed", "a; /* b; c", "a", "/* b; c"),
)

var _ = Describe("Scan", func() {
	It("tells the kinds of token apart, and takes their quotes off", func() {
		source, err := lex.Scan(`größe "se""lect" 'it''s' x'41' 1.5e-3 .5 ?2 <=>;`)
		Expect(err).NotTo(HaveOccurred())
		token := func(kind lex.Kind, text string) OmegaMatcher {
			return And(HaveField("Kind", kind), HaveField("Text", text))
		}
		Expect(source.Tokens).To(HaveExactElements(
			token(lex.Word, "größe"), token(lex.QuotedName, `se"lect`), token(lex.String, "it's"), token(lex.Bytes, "A"),
			token(lex.Number, "1.5e-3"), token(lex.Number, ".5"), token(lex.Parameter, "?2"), token(lex.Symbol, "<=>"), token(lex.End, ""),
		))
		Expect(source.Parameters).To(Equal(2))
	})
})
