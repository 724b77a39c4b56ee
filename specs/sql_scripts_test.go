package specs_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// Each file in testdata/sql is a list of statements that must succeed. One that is
// followed by "-- => (1, 'a'), (2, NULL)" must give those rows, and one followed by
// "-- => error code [word]" must fail with that code and that word in its message.
var _ = DescribeTableSubtree("SQL scripts", Ordered, ContinueOnFailure,
	func(nodes, partitions int) {
		var grid *client.Grid
		BeforeAll(func() {
			grid = harness.Start(harness.Options{Nodes: nodes, Config: node.Config{Partitions: partitions}}).Client()
		})

		files, _ := filepath.Glob("testdata/sql/*.sql")
		for _, file := range files {
			It("give the answers in "+filepath.Base(file), func(ctx context.Context) {
				script, err := os.ReadFile(file)
				Expect(err).NotTo(HaveOccurred())
				session, err := grid.Session(ctx)
				Expect(err).NotTo(HaveOccurred())
				defer session.Close()
				Expect(wrongAnswers(ctx, session.Query, string(script))).To(BeEmpty())
			})
		}
	},
	Entry("on one partition", 1, 1),
	Entry("on three nodes", 3, 7),
)

// language runs a statement of SQL or of OQL.
type language func(ctx context.Context, text string, args ...any) (*client.Rows, error)

func wrongAnswers(ctx context.Context, run language, script string) (wrong []string) {
	for lex.Trim(script) != "" {
		var statement, wanted string
		statement, script, _ = lex.Cut(script)
		if note, found := strings.CutPrefix(script, "\n-- => "); found {
			wanted, _, _ = strings.Cut(note, "\n")
		}
		got, err := scriptAnswer(ctx, run, statement)
		right := got == wanted
		if err != nil {
			got = err.Error()
			word, failsAsWanted := strings.CutPrefix(wanted, "error "+schema.CodeOf(err).Name())
			right = failsAsWanted && strings.Contains(schema.AsError(err).Message, strings.TrimSpace(word))
		}
		if !right {
			wrong = append(wrong, lex.Trim(statement)+"\n   got: "+got+"\nwanted: "+wanted)
		}
	}
	return wrong
}

func scriptAnswer(ctx context.Context, run language, statement string, args ...any) (string, error) {
	rows, err := run(ctx, statement, args...)
	if err != nil {
		return "", err
	}
	var answer []string
	for rows.Next() {
		var values []string
		for _, value := range rows.Row() {
			if value.Kind() <= schema.Double || value.IsUndefined() {
				values = append(values, value.String())
			} else {
				values = append(values, "'"+value.String()+"'")
			}
		}
		answer = append(answer, "("+strings.Join(values, ", ")+")")
	}
	return strings.Join(answer, ", "), rows.Close()
}
