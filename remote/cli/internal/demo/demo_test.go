package demo_test

import (
	"context"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/cli/internal/demo"
)

func TestDemo(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Demo")
}

var _ = It("gives one answer by key, by scan and by SQL, and then a plan", Label("norace"), func(ctx context.Context) {
	var out strings.Builder
	Expect(demo.Run(ctx, &out, false)).To(Succeed())

	var answers []string
	for _, match := range regexp.MustCompile(`by (?:key|scan|SQL) +([1-9]\d*\.\d\d) `).FindAllStringSubmatch(out.String(), -1) {
		answers = append(answers, match[1])
	}
	Expect(answers).To(HaveLen(3), out.String())
	Expect(answers).To(HaveEach(answers[0]))
	Expect(out.String()).To(MatchRegexp(`(?i)no rows move`))
})
