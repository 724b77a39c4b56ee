package entries

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// isCounted reports a generated column for which a put may bring ids. A hidden one gets them only
// from a restore, which sets the table's floor.
func isCounted(column schema.Column) bool { return column.Generated && !column.Hidden }

// storesRows reports a request that may add or replace rows.
func storesRows(request *messages.KeyRequest) bool {
	return request.Writes() && request.Operation != messages.KeyRequest_DELETE
}

// HighestIDIn is the highest id that a request would store in a generated column, or 0.
// It passes over malformed rows, which their partition refuses.
func HighestIDIn(def *schema.Table, request *messages.KeyRequest) (highest int64) {
	if !storesRows(request) || !slices.ContainsFunc(def.Columns, isCounted) {
		return 0
	}
	for rows := request.Rows; len(rows) > 0; {
		id, value, rest, err := schema.ReadField(rows)
		if err != nil {
			break
		}
		if position := def.Position(id); position >= 0 && isCounted(def.Columns[position]) {
			if value, err = def.Columns[position].Convert(value); err == nil {
				highest = max(highest, value.Int())
			}
		}
		rows = rest
	}
	return highest
}

// bringsNewIDs reports whether a request would store an id that the table's counter may not have passed.
func (m *Machine) bringsNewIDs(request *messages.KeyRequest) bool {
	t := m.tables[schema.TableID(request.Table)]
	if t == nil || !t.counted || t.Version != request.TableVersion || !storesRows(request) {
		return false
	}
	for rest := request.Rows; len(rest) > 0; {
		var err error
		if rest, err = m.unpack(t, rest); err != nil {
			return false
		}
		found := t.latest(t.incoming, t.present)
		for position, id := range t.incoming {
			if isCounted(t.Columns[position]) && !id.IsNull() && (!found || !schema.Equal(id, t.present[position])) {
				return true
			}
		}
	}
	return false
}
