package render

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/troupe-db/troupe/schema"
)

const (
	// measuredRows are held back to size the columns. A wider value after them only shifts its own row.
	measuredRows = 1000
	// widestColumn keeps one long value from padding all the others.
	widestColumn = 80
)

type cell struct {
	text    string
	width   int
	numeric bool
}

// newCell spells out control characters, which would break the layout or command the terminal.
func newCell(text string, numeric bool) cell {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return cell{text, len(text), numeric}
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		var shown strings.Builder
		for _, r := range text {
			if unicode.IsControl(r) {
				shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
			} else {
				shown.WriteRune(r)
			}
		}
		text = shown.String()
	}
	return cell{text, uniseg.StringWidth(text), numeric}
}

type tableWriter struct {
	out    *bufio.Writer
	held   [][]cell // The header and the first rows, until the widths are known.
	widths []int
	rows   int
}

func newTable(out *bufio.Writer, columns []string) Writer {
	header := make([]cell, len(columns))
	for i, name := range columns {
		header[i] = newCell(name, false)
	}
	return &tableWriter{out: out, held: [][]cell{header}}
}

func (w *tableWriter) Row(row schema.Row) {
	cells := make([]cell, len(row))
	for i, value := range row {
		cells[i] = newCell(value.String(), value.Kind().IsNumeric())
	}
	if w.rows++; w.rows <= measuredRows {
		w.held = append(w.held, cells)
		return
	}
	w.release()
	w.line(cells)
}

func (w *tableWriter) End(complete bool) {
	switch w.release(); {
	case !complete:
	case w.rows == 1:
		w.out.WriteString("(1 row)\n\n")
	default:
		fmt.Fprintf(w.out, "(%d rows)\n\n", w.rows)
	}
}

// release sizes the columns and writes what was held back, unless that is done.
func (w *tableWriter) release() {
	if w.held == nil {
		return
	}
	w.widths = make([]int, len(w.held[0]))
	rule := make([]string, len(w.widths))
	for i := range w.widths {
		for _, cells := range w.held {
			w.widths[i] = max(w.widths[i], min(cells[i].width, widestColumn))
		}
		rule[i] = strings.Repeat("-", w.widths[i])
	}
	w.line(w.held[0])
	w.out.WriteString(strings.Join(rule, "-+-") + "\n")
	for _, cells := range w.held[1:] {
		w.line(cells)
	}
	w.held = nil
}

func (w *tableWriter) line(cells []cell) {
	for i, c := range cells {
		if i > 0 {
			w.out.WriteString(" | ")
		}
		switch padding := strings.Repeat(" ", max(w.widths[i]-c.width, 0)); {
		case c.numeric:
			w.out.WriteString(padding + c.text)
		case i < len(cells)-1:
			w.out.WriteString(c.text + padding)
		default:
			w.out.WriteString(c.text)
		}
	}
	w.out.WriteByte('\n')
}
