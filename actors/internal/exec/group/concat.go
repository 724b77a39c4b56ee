package group

import (
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/order"
	"github.com/troupe-db/troupe/schema"
)

// concatenation serves GROUP_CONCAT. It keeps every row, since the order is not known until the last has come.
type concatenation struct {
	// cells lists each group's rows.
	cells[[]int32]
	// rows has the text, the separator, and the order keys.
	rows   *schema.Batch
	keys   order.Keys
	listed int
}

func (c *concatenation) resize(groups int) {
	if groups == 0 {
		clear(c.of)
		c.rows.Reset()
		c.listed = 0
	}
	c.cells.resize(groups)
}

func (c *concatenation) add(groups []int32, args *schema.Batch) {
	for i, group := range groups {
		c.of[group] = append(c.of[group], int32(c.rows.Len+i))
	}
	c.rows.AppendRows(args, nil)
	c.listed += len(groups)
}

func (c *concatenation) merge(into, from int) {
	c.of[into] = append(c.of[into], c.of[from]...)
	c.listed += len(c.of[from])
}

func (c *concatenation) clear(group int) {
	c.listed -= len(c.of[group])
	c.of[group] = c.of[group][:0]
}

func (c *concatenation) value(group int) (schema.Value, error) {
	rows := c.of[group]
	if len(c.keys) > 0 {
		slices.SortStableFunc(rows, func(a, b int32) int { return c.keys.Compare(c.rows, int(a), c.rows, int(b)) })
	}
	var text []byte
	for i, row := range rows {
		if separator := c.rows.Columns[1]; i > 0 && !separator.IsNull(int(row)) {
			text = append(text, separator.Bytes(int(row))...)
		}
		if text = append(text, c.rows.Columns[0].Bytes(int(row))...); len(text) > schema.MaxEntryBytes {
			return schema.Value{}, schema.Errorf(schema.CodeLimit, "the result of GROUP_CONCAT has at most %s",
				humanize.IBytes(schema.MaxEntryBytes))
		}
	}
	return schema.BytesValue(schema.Varchar, text), nil
}

func (c *concatenation) bytes() int { return flow.Size(c.rows) + c.cells.bytes() + 4*c.listed }
