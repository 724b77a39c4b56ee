package schema

import (
	"slices"
	"strings"
	"time"
)

// Identifiers count from 1 and are never reused, so a stale one names nothing rather than something else.
type (
	// TableID identifies a table in its cluster.
	TableID uint32
	// ColumnID identifies a column in its table.
	ColumnID uint32
	// IndexID identifies an index in its table.
	IndexID uint32
)

// The names of the key and the value as a whole. A cache whose key or value is not a struct has a column of that name.
const (
	KeyName   = "_key"
	ValueName = "_val"
)

// Column defines one column.
type Column struct {
	ID      ColumnID `json:"id"`
	Name    string   `json:"name"`
	Type    Type     `json:"type"`
	NotNull bool     `json:"notNull,omitempty"`
	// Hidden columns are stored but unknown to SQL, whose updates must carry them along.
	Hidden bool `json:"hidden,omitempty"`
	// Field is the Go field that made the column. It finds the column again when the field's tag changes.
	Field string `json:"field,omitempty"`
	// Nested describes the Go structs inside a JSON column, if a tag renames any of their fields.
	Nested []NestedField `json:"nested,omitempty"`
	// Generated columns get a unique BIGINT when a new row names no value for them.
	Generated bool `json:"generated,omitempty"`
	// Default is the SQL text of the value that a new row gets when it names none.
	Default string `json:"default,omitempty"`
	// Fill is the encoded value of the rows that existed when the column was added; empty for NULL.
	Fill []byte `json:"fill,omitempty"`
}

// IndexColumn is one part of an index's key.
type IndexColumn struct {
	Column     ColumnID `json:"column"`
	Descending bool     `json:"descending,omitempty"`
}

// IndexKind says how an index finds the keys of a row.
type IndexKind string

// The kinds of index.
const (
	// PlainIndex has one key for each row: the values of its columns.
	PlainIndex IndexKind = ""
	// TextIndex has the words of its columns.
	TextIndex IndexKind = "fulltext"
	// RangeIndex has the values of an expression, in order.
	RangeIndex IndexKind = "range"
	// HashIndex has the hashes of the values of an expression, and so serves only equality.
	HashIndex IndexKind = "hash"
	// KeyIndex holds nothing. It guarantees that an expression equals the primary key.
	KeyIndex IndexKind = "key"
)

// Index defines an index, of which each partition keeps its own part.
type Index struct {
	ID   IndexID   `json:"id"`
	Name string    `json:"name"`
	Kind IndexKind `json:"kind,omitempty"`
	// Columns are the key of a plain index, and what the keys of any other are computed from.
	Columns []IndexColumn `json:"columns"`
	Unique  bool          `json:"unique,omitempty"`
	// Formula is the bound expression of a range, hash or key index; see package planner/formula.
	Formula []byte `json:"formula,omitempty"`
	// Expression and, for OQL, From are that formula as the user wrote it.
	Expression string `json:"expression,omitempty"`
	From       string `json:"from,omitempty"`
	// Building indexes are maintained by writes but not yet read by queries.
	Building bool `json:"building,omitempty"`
	// Claims is the hidden table that keeps a unique index unique across partitions; see Table.NeedsClaims.
	Claims TableID `json:"claims,omitempty"`
}

// Check is a condition, in SQL, that no row may make false.
type Check struct {
	Name      string `json:"name"`
	Condition string `json:"condition"`
}

// Table defines a table, which is also a cache. Once in a Catalog it never
// changes: edit a Clone. The JSON form is what is sent and stored.
type Table struct {
	ID     TableID `json:"id"`
	Schema string  `json:"schema"`
	Name   string  `json:"name"`
	Cache  string  `json:"cache,omitempty"`
	// Version is that of the catalog in which this definition first appeared.
	Version uint64 `json:"version"`

	Columns []Column   `json:"columns"`
	Key     []ColumnID `json:"key"`
	// Affinity is the part of the key that picks the partition; Prepare defaults it to all of it.
	Affinity []ColumnID `json:"affinity"`
	Indexes  []Index    `json:"indexes,omitempty"`
	Checks   []Check    `json:"checks,omitempty"`

	Replicated bool   `json:"replicated,omitempty"`
	Backups    int    `json:"backups,omitempty"`
	KeyType    string `json:"keyType,omitempty"`
	ValueType  string `json:"valueType,omitempty"`
	// Owner is the table that this hidden one serves; 0 for a user's table.
	Owner TableID `json:"owner,omitempty"`
	// IDFloor lies below every id that the table will generate. A restore sets it.
	IDFloor int64 `json:"idFloor,omitempty"`

	// TTL is how long a row lives unless its put says otherwise; 0 for ever.
	TTL time.Duration `json:"ttl,omitempty"`
	// Expiry is the hidden column of deadlines; 0 while no row can expire. Prepare adds it for a TTL.
	Expiry ColumnID `json:"expiry,omitempty"`
	// MaxEntries is the number of rows past which the least recently used are evicted; 0 for no bound.
	MaxEntries int `json:"maxEntries,omitempty"`

	LastColumnID ColumnID `json:"lastColumnId"`
	LastIndexID  IndexID  `json:"lastIndexId,omitempty"`

	// Derived by Prepare.
	positions                       []int32 // by ColumnID; -1 where dropped
	keyPositions, affinityPositions []int
}

// Clone returns a copy to edit.
func (t *Table) Clone() *Table {
	clone := *t
	clone.Columns, clone.Indexes, clone.Checks = slices.Clone(t.Columns), slices.Clone(t.Indexes), slices.Clone(t.Checks)
	clone.Key, clone.Affinity = slices.Clone(t.Key), slices.Clone(t.Affinity)
	return &clone
}

// AddColumn appends a column under the next id.
func (t *Table) AddColumn(column Column) ColumnID {
	t.LastColumnID++
	column.ID = t.LastColumnID
	t.Columns = append(t.Columns, column)
	return column.ID
}

// AddIndex appends an index under the next id.
func (t *Table) AddIndex(index Index) IndexID {
	t.LastIndexID++
	index.ID = t.LastIndexID
	t.Indexes = append(t.Indexes, index)
	return index.ID
}

// QualifiedName is the schema, a dot and the name.
func (t *Table) QualifiedName() string { return t.Schema + "." + t.Name }

// Position is the place of a column in Columns and in rows, or -1. It needs Prepare.
func (t *Table) Position(id ColumnID) int {
	if int(id) >= len(t.positions) {
		return -1
	}
	return int(t.positions[id])
}

// Column finds a column by id, or returns nil.
func (t *Table) Column(id ColumnID) *Column {
	return find(t.Columns, func(c Column) bool { return c.ID == id })
}

// ColumnNamed finds a column, hidden or not, by its name in any case, or returns nil.
func (t *Table) ColumnNamed(name string) *Column {
	return find(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// Index finds an index by id, or returns nil.
func (t *Table) Index(id IndexID) *Index {
	return find(t.Indexes, func(i Index) bool { return i.ID == id })
}

// IndexNamed finds an index by its name in any case, or returns nil.
func (t *Table) IndexNamed(name string) *Index {
	return find(t.Indexes, func(i Index) bool { return strings.EqualFold(i.Name, name) })
}

// Types lists the columns' types.
func (t *Table) Types() []Type {
	types := make([]Type, len(t.Columns))
	for i, column := range t.Columns {
		types[i] = column.Type
	}
	return types
}

// IsKey reports whether a column is part of the primary key.
func (t *Table) IsKey(id ColumnID) bool { return slices.Contains(t.Key, id) }

// KeyPositions is the position of each key column. It needs Prepare.
func (t *Table) KeyPositions() []int { return t.keyPositions }

// AffinityPositions is the position of each affinity column. It needs Prepare.
func (t *Table) AffinityPositions() []int { return t.affinityPositions }

// NeedsClaims reports a unique index whose equal values may lie in different partitions.
func (t *Table) NeedsClaims(index *Index) bool {
	return index.Unique && !t.Replicated && slices.ContainsFunc(t.Affinity, func(id ColumnID) bool { return !index.Covers(id) })
}

// IsPlain reports an index whose key is its columns.
func (i *Index) IsPlain() bool { return i.Kind == PlainIndex }

// Covers reports whether a column is part of the index.
func (i *Index) Covers(id ColumnID) bool {
	return slices.ContainsFunc(i.Columns, func(c IndexColumn) bool { return c.Column == id })
}

// Partition is the partition of a row whose affinity columns are set. All
// replicated tables share the extra partition, whose number is partitions.
func (t *Table) Partition(row Row, partitions int) int {
	if t.Replicated {
		return partitions
	}
	return PartitionOfHash(row.HashAt(t.affinityPositions), partitions)
}

// KeyOf picks a row's key columns.
func (t *Table) KeyOf(row Row) Row {
	key := make(Row, len(t.keyPositions))
	for i, position := range t.keyPositions {
		key[i] = row[position]
	}
	return key
}

// AppendRowKey appends bytes that identify a row by its key columns.
func (t *Table) AppendRowKey(dst []byte, row Row) []byte {
	for _, position := range t.keyPositions {
		dst = AppendKey(dst, row[position])
	}
	return dst
}

// HashAt is the combined hash of the values at the positions.
func (r Row) HashAt(positions []int) (hash uint64) {
	for _, position := range positions {
		hash = CombineHashes(hash, r[position].Hash())
	}
	return hash
}

// Clone returns an equal row that shares no memory.
func (r Row) Clone() Row {
	clone := slices.Clone(r)
	for i, value := range clone {
		clone[i] = value.Clone()
	}
	return clone
}

func find[T any](list []T, matches func(T) bool) *T {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return &list[i]
	}
	return nil
}

// FindField returns the column of a name, or else of a Go field's name, hidden or not.
func (t *Table) FindField(name string) (*Column, error) {
	if column := t.ColumnNamed(name); column != nil {
		return column, nil
	}
	var names []string
	for i := range t.Columns {
		if name != "" && t.Columns[i].Field == name {
			return &t.Columns[i], nil
		}
		names = append(names, t.Columns[i].Name)
	}
	return nil, Errorf(CodeUnknownColumn, "%s has no field %s%s", t.Name, name, Suggest(name, names))
}
