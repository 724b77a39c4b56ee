package transfer

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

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
