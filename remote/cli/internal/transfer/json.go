package transfer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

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
	cells = make([]cell, 0, min(len(*r.names), schema.MaxColumns))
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
