package transfer

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// layout is how a delimited file is arranged.
type layout struct {
	separator byte
	// padded files have a space after each separator.
	padded bool
	// skip counts the lines before the data: titles, and the header.
	skip    int
	columns int
}

// headerBonus makes a row that names a table's columns outweigh any count of rows.
const headerBonus = 1 << 20

// separatorLine is how Excel names a file's separator.
var separatorLine = regexp.MustCompile(`^"?sep=(.)"?\r?\n`)

// findLayout reads the start of a file, and returns its header, and a layout that does not yet skip it. Of the
// separators given it takes the one that cuts the most rows alike. isColumn may be nil.
func findLayout(text io.Reader, separators string, isColumn func(name string) bool) (best layout, header record, err error) {
	start := chunker{source: text}
	for !start.ended && strings.Count(start.pending, "\n") < 20 && len(start.pending) < maxRecordBytes {
		if err := start.fill(); err != nil {
			return layout{}, record{}, err
		}
	}
	if firstLine, _, _ := strings.Cut(start.pending, "\n"); strings.ContainsRune(firstLine, 0) {
		return layout{}, record{}, errors.New("line 1: it is not UTF-8 text; name the file's encoding, as in --encoding utf-16le")
	}
	skip := 0
	if named := separatorLine.FindStringSubmatch(start.pending); named != nil {
		separators, skip = named[1][:1], 1
	}
	bestScore, rival := -1, byte(0)
	for _, separator := range []byte(separators) {
		candidate := layout{separator: separator, padded: true, skip: skip}
		rows, _ := candidate.sample(start)
		if row, score := findHeader(rows, isColumn); score > bestScore {
			best, header, bestScore, rival = candidate, row, score, 0
		} else if score == bestScore && 0 < score && score < headerBonus {
			rival = separator
		}
	}
	if rival != 0 {
		return layout{}, record{}, fmt.Errorf("the separator may be %q or %q; say which with --delimiter", best.separator, rival)
	}
	if header.cells == nil {
		return layout{}, record{}, errors.New("the file is empty")
	}
	if len(header.cells) == 1 { // The rows of a lone column are no evidence: their text may hold any separator.
		best.separator = separators[0]
	}
	best.padded = false
	if rows, _ := best.sample(start); len(header.cells) > 1 {
		raw := rows[slices.IndexFunc(rows, func(row record) bool { return row.line >= header.line })]
		best.padded = len(raw.cells) > 1 && !slices.ContainsFunc(raw.cells[1:], func(c cell) bool { return !strings.HasPrefix(c.Text(), " ") })
	}
	best.columns = header.width()
	return best, header, nil
}

// sample reads the records that a chunker already has.
func (l layout) sample(start chunker) ([]record, error) {
	start.source = strings.NewReader("")
	if !start.ended {
		start.pending = start.pending[:strings.LastIndexAny(start.pending, "\r\n")+1]
	}
	return (&csvReader{start, l}).read()
}

// findHeader picks the first row that is not a title, and scores how well the separator suits the rows.
func findHeader(rows []record, isColumn func(string) bool) (header record, score int) {
	const mostTitles = 20
	counts, usual := map[int]int{}, 0
	for _, row := range rows {
		if counts[len(row.cells)]++; counts[len(row.cells)] >= counts[usual] {
			usual = len(row.cells)
		}
	}
	widest := 0
	for _, row := range rows {
		if len(row.cells) == usual {
			widest = max(widest, row.width())
		}
	}
	if usual > 1 {
		score = counts[usual]
	}
	top := rows[:min(len(rows), mostTitles)]
	if isColumn != nil {
		if at := slices.IndexFunc(top, func(row record) bool {
			return row.width() > 0 && !slices.ContainsFunc(row.cells[:row.width()], func(c cell) bool { return !isColumn(c.Text()) })
		}); at >= 0 && (at == 0 || top[at].width() > top[0].width() || top[0].width() < widest || widest == 1) {
			return top[at], headerBonus*top[at].width() + score
		}
	}
	for _, row := range top {
		if 2*row.width() > widest && (len(row.cells) >= usual || row.width() >= widest) {
			return row, score
		}
	}
	if len(rows) > 0 {
		header = rows[0]
	}
	return header, 0
}

// headerNames checks that a header can name columns.
func headerNames(header record) (names []string, err error) {
	if header.fault != nil {
		return nil, fmt.Errorf("line %d: %w", header.line, header.fault)
	}
	for i, c := range header.cells[:header.width()] {
		name := strings.TrimSpace(c.Text())
		switch {
		case name == "":
			return nil, fmt.Errorf("line %d: column %d has no name in the header", header.line, i+1)
		case slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) }):
			return nil, fmt.Errorf("line %d: the header names column %s twice", header.line, name)
		}
		names = append(names, name)
	}
	return names, nil
}

// bareName is a name without its case, spaces and punctuation.
func bareName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, name)
}
