package transfer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/remote/cli/internal/render"
	"github.com/troupe-db/troupe/schema"
)

// csvReader differs from encoding/csv in telling NULL from "", and in keeping the line ends inside a field as they are.
type csvReader struct {
	chunker
	layout
}

func (r *csvReader) read() (records []record, err error) {
	if err := r.fill(); err != nil {
		return nil, err
	}
	var cells []cell
	for r.pending != "" {
		// Rows share memory, some hundreds to an allocation.
		if cells = cells[len(cells):]; cap(cells) < r.columns {
			cells = make([]cell, 0, 256*r.columns)
		}
		size, fault := r.cut(&cells)
		if size == 0 {
			break
		}
		text := r.pending[:size]
		line, badText := r.take(size)
		row := record{line, slices.Clip(cells), errors.Join(fault, badText)}
		if line > r.skip && (row.fault != nil || !isBlankLine(text, r.separator)) {
			records = append(records, row)
		}
	}
	return records, r.endOfFile()
}

// isBlankLine reports the empty rows that spreadsheets leave. A row with a quoted empty string is not one.
func isBlankLine(text string, separator byte) bool {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' || r == rune(separator) }) == ""
}

// cut appends the cells of the first record in pending, and returns its size; 0 if it is not all there yet.
func (r *csvReader) cut(cells *[]cell) (size int, fault error) {
	text := r.pending
	for at := 0; ; at++ {
		var field cell
		start := at
		if opening := at + r.padding(text[at:]); opening < len(text) && text[opening] == '"' {
			content, length, closed := unquote(text[opening:])
			if !closed && r.ended {
				return len(text), errors.New("a quote is never closed")
			}
			field.Value, at = schema.StringValue(content), opening+length
			start = at
		}
		for at < len(text) && text[at] != r.separator && text[at] != '\n' && text[at] != '\r' {
			at++
		}
		if !r.ended && (at == len(text) || at+1 == len(text) && text[at] == '\r') {
			return 0, nil
		}
		if bare := text[start:at]; field.IsNull() {
			field = r.bareCell(bare)
		} else if strings.TrimSpace(bare) != "" {
			fault = fmt.Errorf("field %d goes on after its closing quote; a quote inside a field is written twice", len(*cells)+1)
		}
		if *cells = append(*cells, field); at == len(text) || text[at] != r.separator {
			if strings.HasPrefix(text[at:], "\r\n") {
				at++
			}
			return min(at+1, len(text)), fault
		}
	}
}

func (r *csvReader) padding(text string) int {
	if !r.padded {
		return 0
	}
	return len(text) - len(strings.TrimLeft(text, " "))
}

func (r *csvReader) bareCell(text string) cell {
	if r.padded {
		text = strings.Trim(text, " ")
	}
	if text == "" || text == render.EmptyRowMark {
		return cell{}
	}
	return cell{Value: schema.StringValue(text)}
}

// unquote reads the quoted field at the start of text.
func unquote(text string) (content string, size int, closed bool) {
	for at := 1; ; at++ {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return "", len(text), false
		}
		if at += next + 1; at == len(text) || text[at] != '"' {
			return strings.ReplaceAll(text[1:at-1], `""`, `"`), at, true
		}
	}
}
