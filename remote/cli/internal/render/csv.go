package render

import (
	"bufio"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// csvWriter keeps NULL, an empty field, apart from the empty string, "". encoding/csv cannot.
type csvWriter struct{ out *bufio.Writer }

func newCSV(out *bufio.Writer, columns []string) Writer {
	header := make(schema.Row, len(columns))
	for i, name := range columns {
		header[i] = schema.StringValue(name)
	}
	w := csvWriter{out}
	w.Row(header)
	return w
}

func (w csvWriter) Row(row schema.Row) {
	for i, value := range row {
		if i > 0 {
			w.out.WriteByte(',')
		}
		if !value.IsNull() {
			w.out.WriteString(quoted(value.String()))
		}
	}
	w.out.WriteByte('\n')
}

func (csvWriter) End(bool) {}

// quoted also protects outer spaces, which many readers trim.
func quoted(field string) string {
	if field != "" && !strings.ContainsAny(field, ",\"\r\n") && strings.TrimSpace(field) == field {
		return field
	}
	return `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
}
