package render

import (
	"bufio"
	"slices"
	"strconv"

	"github.com/troupe-db/troupe/schema"
)

type jsonWriter struct {
	out  *bufio.Writer
	keys []string // Each in quotes, with its colon.
}

// newJSON numbers a repeated column name, as in id and id_2, since readers keep only one member of a name.
func newJSON(out *bufio.Writer, columns []string) Writer {
	w, used := jsonWriter{out: out}, map[string]bool{}
	for _, column := range columns {
		name := column
		for number := 2; used[name] || name != column && slices.Contains(columns, name); number++ {
			name = column + "_" + strconv.Itoa(number)
		}
		used[name] = true
		w.keys = append(w.keys, string(schema.StringValue(name).AppendJSON(nil))+":")
	}
	return w
}

func (w jsonWriter) Row(row schema.Row) {
	line := append(w.out.AvailableBuffer(), '{')
	for i, value := range row {
		if i > 0 {
			line = append(line, ',')
		}
		line = value.AppendJSON(append(line, w.keys[i]...))
	}
	w.out.Write(append(line, "}\n"...))
}

func (jsonWriter) End(bool) {}
