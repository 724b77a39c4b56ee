package planner_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/rules"
)

// A file in testdata holds cases with a blank line between them:
//
//	# A comment.
//	plan [fires=RULE] [spares=RULE] [enforce-join-order]
//	SELECT ...
//	----
//	the expected plan
//
// A rule fires if the plan differs without it. "go test ./planner -rewrite"
// writes the expected plans anew, for a reviewer to read as a diff.
var _ = Describe("A plan", func() {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		It("is as "+file+" shows", func() {
			expected, store := read(file), newStore()
			var cases []string
			for block := range strings.SplitSeq(expected, "\n\n") {
				question, _, _ := strings.Cut(strings.TrimSpace(block), "\n----")
				cases = append(cases, question+"\n----\n"+answer(store, question)+"\n")
			}
			actual := strings.Join(cases, "\n")
			if *rewrite {
				Expect(os.WriteFile(file, []byte(actual), 0o644)).To(Succeed())
				return
			}
			Expect(strings.Split(actual, "\n\n")).To(HaveExactElements(strings.Split(expected, "\n\n")))
		})
	}

	It("shows each rule firing, and holding back", func() {
		cases := read("testdata/rules.txt")
		for _, rule := range rules.Names() {
			Expect(cases).To(And(ContainSubstring("fires="+rule), ContainSubstring("spares="+rule)))
		}
	})
})

func read(file string) string {
	GinkgoHelper()
	content, err := os.ReadFile(file)
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

func answer(db *database, question string) string {
	_, command, _ := strings.Cut("\n"+question, "\nplan")
	arguments, query, _ := strings.Cut(command, "\n")
	options := planner.Options{EnforceJoinOrder: strings.Contains(arguments, "enforce-join-order")}
	if _, err := db.plan(query, options); err != nil {
		return "error: " + err.Error()
	}
	plan := db.explain(query, options)
	for _, argument := range strings.Fields(arguments) {
		if claim, rule, ok := strings.Cut(argument, "="); ok {
			Expect(rules.Names()).To(ContainElement(rule))
			options.DisabledRules = []string{rule}
			fires := db.explain(query, options) != plan
			Expect(fires).To(Equal(claim == "fires"), "%s: %s\n%s", argument, query, plan)
		}
	}
	return plan
}
