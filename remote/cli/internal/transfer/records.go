package transfer

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/troupe-db/troupe/remote/cli/internal/render"
	"github.com/troupe-db/troupe/schema"
)

const (
	chunkBytes = 256 << 10
	// maxRecordBytes leaves room for the hexadecimal form of the largest entry.
	maxRecordBytes = 3 * schema.MaxEntryBytes
)

// record is one row of a file, with the line on which it starts.
type record struct {
	line  int
	cells []cell
	// fault says why the row cannot be read.
	fault error
}

// cell is one field. In CSV it is text or NULL; in JSON, any value.
type cell struct {
	schema.Value
	// absent marks a member that a JSON object lacks.
	absent bool
}

func (c cell) isBlank() bool {
	return strings.TrimSpace(c.Text()) == "" && (c.IsNull() || c.Kind() == schema.Varchar)
}

// width counts the cells up to the last that is not blank.
func (r record) width() (width int) {
	for width = len(r.cells); width > 0 && r.cells[width-1].isBlank(); width-- {
	}
	return width
}

// reader yields a file's records, some at a time, and io.EOF with the last of them.
type reader interface {
	read() ([]record, error)
}

// chunker hands out text that begins where the last whole record ended.
type chunker struct {
	source  io.Reader
	pending string
	ended   bool
	line    int
}

func (c *chunker) fill() error {
	if len(c.pending) > maxRecordBytes {
		return fmt.Errorf("line %d: the row is longer than the limit of %d MiB; is a quote left open?", c.line+1, maxRecordBytes>>20)
	}
	var text strings.Builder
	wanted := max(chunkBytes, len(c.pending))
	text.Grow(len(c.pending) + wanted)
	text.WriteString(c.pending)
	_, err := io.CopyN(&text, c.source, int64(wanted))
	if c.pending, c.ended = text.String(), errors.Is(err, io.EOF); c.ended {
		return nil
	}
	return err
}

// take consumes the text of one record, and returns its line.
func (c *chunker) take(size int) (line int, fault error) {
	text := c.pending[:size]
	line, c.pending = c.line+1, c.pending[size:]
	c.line += max(strings.Count(text, "\n"), 1)
	if !utf8.ValidString(text) {
		fault = errors.New("it is not UTF-8 text; name the file's encoding, as in --encoding windows-1252")
	}
	return line, fault
}

func (c *chunker) endOfFile() error {
	if c.ended {
		return io.EOF
	}
	return nil
}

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

// jsonReader gives each member name a place among the cells, the first time that it meets it.
type jsonReader struct {
	chunker
	names *[]string
	// places is by name as written.
	places map[string]int
}

func (r *jsonReader) read() (records []record, err error) {
	if err := r.fill(); err != nil {
		return nil, err
	}
	for r.pending != "" {
		text, _, whole := strings.Cut(r.pending, "\n")
		if !whole && !r.ended {
			break
		}
		line, fault := r.take(min(len(text)+1, len(r.pending)))
		if row := (record{line: line, fault: fault}); strings.TrimSpace(text) != "" {
			if fault == nil {
				row.cells, row.fault = r.members(text)
			}
			records = append(records, row)
		}
	}
	return records, r.endOfFile()
}

func (r *jsonReader) members(text string) (cells []cell, err error) {
	object, err := schema.ParseJSON(text)
	if err != nil {
		return nil, fmt.Errorf("each line must be one JSON object: %w", err)
	}
	if !object.IsObject() {
		return nil, errors.New("each line must be one JSON object")
	}
	for name, value := range object.Members() {
		place, known := r.places[name]
		if !known {
			if place = slices.IndexFunc(*r.names, func(other string) bool { return strings.EqualFold(name, other) }); place < 0 {
				place, *r.names = len(*r.names), append(*r.names, name)
			}
			r.places[name] = place
		}
		if place >= schema.MaxColumns {
			return nil, fmt.Errorf("the objects have more than the limit of %d different members", schema.MaxColumns)
		}
		for len(cells) <= place {
			cells = append(cells, cell{absent: true})
		}
		if !cells[place].absent {
			return nil, fmt.Errorf("member %s comes twice, in different case", name)
		}
		cells[place] = cell{Value: value}
	}
	return cells, nil
}
