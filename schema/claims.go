package schema

import "fmt"

// A claims table keeps one unique index unique across partitions. It is hidden, and has a row for
// each value in use, partitioned by that value. These are the positions of its columns.
const (
	// ClaimValue holds the ordered key of the index's columns.
	ClaimValue = iota
	// ClaimOwner holds the key of the row that has the value.
	ClaimOwner
	// ClaimText spells the value for the error that refuses a claim. A stored claim has NULL here.
	ClaimText
	// ClaimDeadline holds that row's deadline, if its table allows expiry.
	ClaimDeadline
)

// HasClaims reports whether a write to the table may have to change a claims table too.
func (t *Table) HasClaims() bool {
	for i := range t.Indexes {
		if t.Indexes[i].Claims != 0 {
			return true
		}
	}
	return false
}

// IndexedValues picks the columns of an index from a row.
func (t *Table) IndexedValues(index *Index, row Row) Row {
	values := make(Row, len(index.Columns))
	for i, column := range index.Columns {
		values[i] = row[t.Position(column.Column)]
	}
	return values
}

// ErrDuplicateKey refuses a row whose primary key the table already has.
func (t *Table) ErrDuplicateKey(row Row) error {
	key := t.KeyOf(row).String()
	return &Error{Code: CodeDuplicateKey, Key: key, Message: fmt.Sprintf("duplicate key %s in table %s", key, t.Name)}
}

// ErrDuplicateIn refuses values that a unique index already has.
func (t *Table) ErrDuplicateIn(index *Index, values string) error {
	message := fmt.Sprintf("duplicate key %s in unique index %s of table %s", values, index.Name, t.Name)
	return &Error{Code: CodeDuplicateKey, Key: values, Index: index.Name, Message: message}
}

// provideClaims gives each index of the edited tables that needs a claims table a new one,
// and drops those that no index uses any more.
func (c *Catalog) provideClaims(edited []*Table) error {
	for _, table := range edited {
		table = c.tables[table.ID]
		for i := range table.Indexes {
			index := &table.Indexes[i]
			if claims := c.tables[index.Claims]; claims == nil || claims.Owner != table.ID {
				index.Claims = 0 // The definition came from outside this catalog.
			}
			if index.Claims == 0 && table.NeedsClaims(index) {
				index.Claims = c.LastID + 1
				if err := c.addTable(claimsTable(index.Claims, table), true); err != nil {
					return err
				}
			}
			if err := c.expireClaims(table, index); err != nil {
				return err
			}
		}
	}
	for id, table := range c.tables {
		if owner := c.tables[table.Owner]; table.Owner != 0 && (owner == nil || owner.IndexClaimedIn(id) == nil) {
			c.remove(id)
		}
	}
	return nil
}

// expireClaims lets an index's claims have the deadlines of their rows, so that each partition can expire its own.
func (c *Catalog) expireClaims(owner *Table, index *Index) error {
	if owner.Expiry == 0 || index.Claims == 0 || c.tables[index.Claims].Expiry != 0 {
		return nil
	}
	claims := c.tables[index.Claims].Clone()
	claims.AllowExpiry()
	c.remove(claims.ID)
	return c.addTable(claims, true)
}

// IndexClaimedIn finds the index that a claims table serves, or returns nil.
func (t *Table) IndexClaimedIn(claims TableID) *Index {
	return find(t.Indexes, func(index Index) bool { return index.Claims == claims })
}

func claimsTable(id TableID, owner *Table) *Table {
	table := &Table{ID: id, Schema: owner.Schema, Name: fmt.Sprintf("_claims_%d", id), Owner: owner.ID}
	table.Key = []ColumnID{table.AddColumn(Column{Name: "value", Type: Type{Kind: Binary}})}
	table.AddColumn(Column{Name: "owner", Type: Type{Kind: Binary}})
	table.AddColumn(Column{Name: "text", Type: Type{Kind: Varchar}})
	return table
}
