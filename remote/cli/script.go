package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

const (
	scriptChunkBytes = 64 << 10
	// shownAround is how many characters are shown on each side of an error's position.
	shownAround = 60
)

// script reads statements as they arrive, so that one can run while the next is being typed or generated.
type script struct {
	name    string // Empty unless it is a file.
	input   io.Reader
	chunk   []byte
	pending string // Read, but not yet handed out.
	ended   bool

	// statement is the one last handed out. It starts at line and column.
	statement    string
	line, column int
	// behind is the text from that start up to pending.
	behind string
}

func newScript(name string, input io.Reader) *script {
	decoded := transform.NewReader(input, unicode.BOMOverride(transform.Nop))
	return &script{name: name, input: decoded, chunk: make([]byte, scriptChunkBytes), line: 1, column: 1}
}

// next returns the next statement, or io.EOF.
func (s *script) next() (string, error) {
	for {
		text, rest, found := lex.Cut(s.pending)
		if !found && !s.ended && len(text) <= schema.MaxStatementBytes { // A longer one is left to the node to refuse.
			if err := s.read(); err != nil {
				return "", err
			}
			continue
		}
		s.statement = lex.Trim(text)
		start := len(text) - len(s.statement)
		s.pass(s.behind)
		s.pass(text[:start])
		s.behind, s.pending = s.pending[start:len(s.pending)-len(rest)], rest
		switch {
		case s.statement != "":
			return s.statement, nil
		case !found && s.ended:
			return "", io.EOF
		case !found:
			return "", schema.Errorf(schema.CodeLimit, "the limit on statement text is %d bytes, comments included", schema.MaxStatementBytes)
		}
	}
}

// read waits for input that may end the statement, so that a long one is not scanned again for each chunk.
func (s *script) read() error {
	more := []byte(s.pending)
	for {
		count, err := s.input.Read(s.chunk)
		more = append(more, s.chunk[:count]...)
		if s.ended = errors.Is(err, io.EOF); err != nil && !s.ended {
			return err
		}
		if s.ended || len(more) > schema.MaxStatementBytes || slices.Contains(s.chunk[:count], ';') {
			s.pending = string(more)
			return nil
		}
	}
}

func (s *script) pass(text string) {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		s.line, s.column, text = s.line+strings.Count(text, "\n"), 1, text[last+1:]
	}
	s.column += utf8.RuneCountInString(text)
}

// locate places the last statement's error in the whole script, and shows the line with a caret under the fault.
func (s *script) locate(err error) error {
	prefix := ""
	if s.name != "" {
		prefix = s.name + ": "
	}
	coded, ok := errors.AsType[*schema.Error](err)
	lines := strings.Split(s.statement, "\n")
	if !ok || coded.Line < 1 || coded.Line > len(lines) {
		return fmt.Errorf("%sline %d: %w", prefix, s.line, err)
	}
	placed := *coded
	if placed.Line += s.line - 1; coded.Line == 1 {
		placed.Column += s.column - 1
	}
	return fmt.Errorf("%s%w\n%s", prefix, &placed, caretUnder(lines[coded.Line-1], coded.Column))
}

func caretUnder(line string, column int) string {
	characters := []rune(strings.Map(func(r rune) rune { return max(r, ' ') }, line))
	at := min(max(column-1, 0), len(characters))
	before := string(characters[max(at-shownAround, 0):at])
	after := string(characters[at:min(at+shownAround, len(characters))])
	return fmt.Sprintf("  %s%s\n  %s^", before, strings.TrimRight(after, " "), strings.Repeat(" ", uniseg.StringWidth(before)))
}
