package render_test

import (
	"bufio"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/cli/internal/render"
	"github.com/troupe-db/troupe/schema"
)

func TestRender(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Render")
}

func rendered(name string, columns []string, rows ...schema.Row) string {
	format, err := render.Named(name)
	Expect(err).NotTo(HaveOccurred())
	var text strings.Builder
	out := bufio.NewWriter(&text)
	writer := format(out, columns)
	for _, row := range rows {
		writer.Row(row)
	}
	writer.End(true)
	Expect(out.Flush()).To(Succeed())
	return text.String()
}

var _ = Describe("A result", func() {
	columns := []string{"x", "x"}
	rows := []schema.Row{
		{schema.StringValue("東京"), schema.ScaledValue(1050, 2)},
		{schema.StringValue(""), {}},
		{schema.StringValue("\"a\",\n"), schema.IntValue(7)},
	}

	It("is a table aligned by the width of its characters", func() {
		Expect(rendered("table", columns, rows...)).To(Equal(`x      | x
-------+------
東京   | 10.50
       | NULL
"a",\n |     7
(3 rows)

`))
	})

	It("is a table with every row, however many", func() {
		var many []schema.Row
		for i := range int64(2500) {
			many = append(many, schema.Row{schema.IntValue(i)})
		}
		Expect(strings.Split(rendered("table", []string{"n"}, many...), "\n")[2:]).To(And(HaveLen(2503), ContainElements("  0", "2499", "(2500 rows)")))
	})

	It("is CSV that keeps NULL and the empty string apart", func() {
		Expect(rendered("csv", columns, rows...)).To(Equal("x,x\n東京,10.50\n\"\",\n\"\"\"a\"\",\n\",7\n"))
	})

	It("is JSON that loses no column", func() {
		Expect(rendered("json", columns, rows...)).To(Equal(`{"x":"東京","x_2":10.50}
{"x":"","x_2":null}
{"x":"\"a\",\n","x_2":7}
`))
	})
})
