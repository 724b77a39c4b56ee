package logictest

import (
	"fmt"
	"slices"
	"strings"
)

// Record is one statement or query, with what must come of it.
type Record struct {
	// Line is where the record starts in its file.
	Line int
	SQL  string
	// MustFail marks a statement that must be refused.
	MustFail bool
	// Types has a letter for each column of a query: I, R or T. A statement has none.
	Types string
	// Sort is nosort, rowsort or valuesort.
	Sort string
	// Expected is the printed values, or the one line that holds their hash.
	Expected []string
}

// Parse returns the records of a file that apply to an engine which the corpus does not name.
func Parse(text string) ([]Record, error) {
	var records []Record
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n")+"\n", "\n")
	for start := 0; start < len(lines); {
		end := start + slices.Index(lines[start:], "")
		block, applies := skipGuards(lines[start:end])
		start = end + 1
		if !applies || len(block) == 0 {
			continue
		}
		record := Record{Line: end - len(block) + 1}
		switch head := strings.Fields(block[0]); {
		case head[0] == "halt":
			return records, nil
		case head[0] == "hash-threshold":
			continue // The form of an answer tells whether it is hashed.
		case head[0] == "statement" && len(head) > 1:
			record.SQL, record.MustFail = strings.Join(block[1:], "\n"), head[1] == "error"
		case head[0] == "query" && len(head) > 1:
			record.readQuery(head, block[1:])
		default:
			return nil, fmt.Errorf("line %d: cannot read %q", record.Line, block[0])
		}
		records = append(records, record)
	}
	return records, nil
}

// skipGuards drops the comments and conditions before a record.
func skipGuards(block []string) (rest []string, applies bool) {
	for i, line := range block {
		switch word, _, _ := strings.Cut(line, " "); {
		case word == "onlyif":
			return nil, false
		case word != "skipif" && word != "" && word[0] != '#':
			return block[i:], true
		}
	}
	return nil, true
}

func (r *Record) readQuery(head, body []string) {
	r.Types, r.Sort = head[1], "nosort"
	if len(head) > 2 {
		r.Sort = head[2]
	}
	if divider := slices.Index(body, "----"); divider >= 0 {
		body, r.Expected = body[:divider], body[divider+1:]
	}
	r.SQL = strings.Join(body, "\n")
}

// IsQuery reports whether the record has an answer, and so changes nothing.
func (r *Record) IsQuery() bool { return r.Types != "" }
