package schema

import (
	"encoding/json"
	"slices"
)

// maxColumnID bounds the table that maps ids to positions.
const maxColumnID = 1 << 20

// Prepare checks a definition and derives what its other methods need.
// Catalog.Apply and DecodeTable call it.
func (t *Table) Prepare() (err error) {
	if len(t.Affinity) == 0 {
		t.Affinity = slices.Clone(t.Key)
	}
	for _, step := range []func() error{t.prepareLifetime, t.prepareColumns, t.prepareKey, t.checkIndexes} {
		if err := step(); err != nil {
			return Within(err, "table %s", t.Name)
		}
	}
	return nil
}

func (t *Table) prepareColumns() error {
	switch {
	case t.Name == "" || t.Schema == "":
		return Errorf(CodeBadDefinition, "a table needs a name and a schema")
	case len(t.Columns) > MaxColumns || t.LastColumnID > maxColumnID:
		return Errorf(CodeLimit, "%d columns exceed the limit of %d", len(t.Columns), MaxColumns)
	case t.Backups < 0:
		return Errorf(CodeBadDefinition, "the number of backups cannot be negative")
	}
	t.positions = slices.Repeat([]int32{-1}, int(t.LastColumnID)+1)
	names := make(map[string]bool, len(t.Columns))
	for position, column := range t.Columns {
		if column.Name == "" || column.ID == 0 || column.ID > t.LastColumnID || t.Position(column.ID) >= 0 {
			return Errorf(CodeBadDefinition, "column %d needs a name and an id of its own", position+1)
		}
		if names[Fold(column.Name)] {
			return Errorf(CodeAlreadyExists, "column %s already exists", column.Name)
		}
		if err := column.Type.validate(); err != nil {
			return Within(err, "column %s", column.Name)
		}
		names[Fold(column.Name)], t.positions[column.ID] = true, int32(position)
	}
	return nil
}

func (t *Table) prepareKey() (err error) {
	if t.keyPositions, err = t.positionsOf(t.Key); err != nil {
		return Within(err, "primary key")
	}
	if t.affinityPositions, err = t.positionsOf(t.Affinity); err != nil {
		return Within(err, "affinity key")
	}
	for _, position := range t.keyPositions {
		t.Columns[position].NotNull = true
	}
	for _, id := range t.Affinity {
		if !t.IsKey(id) {
			return Errorf(CodeBadDefinition, "the affinity column %s must be part of the primary key", t.Column(id).Name)
		}
	}
	return nil
}

func (t *Table) checkIndexes() error {
	for i := range t.Indexes {
		index := &t.Indexes[i]
		if t.IndexNamed(index.Name) != index || t.Index(index.ID) != index {
			return Errorf(CodeAlreadyExists, "index %s already exists", index.Name)
		}
		ids := make([]ColumnID, len(index.Columns))
		for j, column := range index.Columns {
			ids[j] = column.Column
		}
		if _, err := t.positionsOf(ids); err != nil {
			return Within(err, "index %s", index.Name)
		}
		for _, id := range ids {
			if column := t.Column(id); index.Kind == TextIndex && column.Type.Kind != Varchar {
				return Errorf(CodeTypeMismatch, "index %s is for text, but %s is %s", index.Name, column.Name, column.Type)
			}
		}
	}
	return nil
}

func (t *Table) positionsOf(ids []ColumnID) (positions []int, err error) {
	if len(ids) == 0 {
		return nil, Errorf(CodeBadDefinition, "it has no column")
	}
	for _, id := range ids {
		position := t.Position(id)
		if position < 0 {
			return nil, Errorf(CodeBadDefinition, "it uses a column that the table would not have")
		}
		if slices.Contains(positions, position) {
			return nil, Errorf(CodeBadDefinition, "it names column %s twice", t.Columns[position].Name)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

// Encode is the definition as it is sent and stored.
func (t *Table) Encode() []byte { return encodeDefinition(t) }

// DecodeTable reads and prepares what Encode wrote.
func DecodeTable(encoded []byte) (*Table, error) {
	table := &Table{}
	if err := decodeDefinition(encoded, table); err != nil {
		return nil, err
	}
	return table, table.Prepare()
}

func encodeDefinition(definition any) []byte {
	encoded, _ := json.Marshal(definition) // definitions hold only what JSON can
	return encoded
}

func decodeDefinition(encoded []byte, definition any) error {
	if err := json.Unmarshal(encoded, definition); err != nil {
		return Errorf(CodeProtocol, "malformed definition: %v", err)
	}
	return nil
}
