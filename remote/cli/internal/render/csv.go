package render

import (
	"bufio"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// EmptyRowMark begins an exported row that is all NULL, which would otherwise pass for a blank line.
const EmptyRowMark = `\N`

// csvWriter keeps NULL, an empty field, apart from the empty string, "". encoding/csv cannot.
type csvWriter struct {
	out            *bufio.Writer
	separator      byte
	marksEmptyRows bool
	// quoted has the characters for which a text is put in quotes.
	quoted string
}

func newCSV(out *bufio.Writer, columns []string) Writer {
	return csvWriter{out, ',', false, "\"\r\n,"}.begin(columns)
}

// Delimited is CSV with any separator, for files that will be imported again.
func Delimited(separator byte) Format {
	return func(out *bufio.Writer, columns []string) Writer {
		quoted := "\"\r\n" + string(separator)
		if len(columns) == 1 { // Its header cannot show a reader which separator is meant.
			quoted += ",\t;|"
		}
		return csvWriter{out, separator, true, quoted}.begin(columns)
	}
}

func (w csvWriter) begin(columns []string) Writer {
	header := make(schema.Row, len(columns))
	for i, name := range columns {
		header[i] = schema.StringValue(name)
	}
	w.Row(header)
	return w
}

func (w csvWriter) Row(row schema.Row) {
	line := w.out.AvailableBuffer()
	if w.marksEmptyRows && !slices.ContainsFunc(row, func(value schema.Value) bool { return !value.IsNull() }) {
		line = append(line, EmptyRowMark...)
	}
	for i, value := range row {
		if i > 0 {
			line = append(line, w.separator)
		}
		if value.Kind().IsBytes() {
			line = w.appendText(line, value.String())
		} else if !value.IsNull() {
			line = value.AppendString(line)
		}
	}
	w.out.Write(append(line, '\n'))
}

func (csvWriter) End(bool) {}

// appendText also quotes outer spaces and a leading control character, which many readers trim.
func (w csvWriter) appendText(line []byte, text string) []byte {
	if text != "" && text[0] > ' ' && text != EmptyRowMark && strings.TrimSpace(text) == text && !strings.ContainsAny(text, w.quoted) {
		return append(line, text...)
	}
	return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
