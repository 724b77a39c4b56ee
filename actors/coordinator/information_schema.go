package coordinator

import (
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// INFORMATION_SCHEMA describes the catalog in MySQL's words, since that is what drivers and tools read.
const (
	catalogName      = "def"
	primaryIndexName = "PRIMARY"
	characterSet     = "utf8mb4"
	collation        = "utf8mb4_bin"
)

func informationViews() []systemView {
	none := func(*Service) []schema.Row { return nil }
	views := []systemView{
		{name: "SCHEMATA", rows: (*Service).schemataRows, columns: `CATALOG_NAME VARCHAR, SCHEMA_NAME VARCHAR,
			DEFAULT_CHARACTER_SET_NAME VARCHAR, DEFAULT_COLLATION_NAME VARCHAR`},
		{name: "TABLES", rows: eachRelation(relation.tableRows), columns: `TABLE_CATALOG VARCHAR, TABLE_SCHEMA VARCHAR,
			TABLE_NAME VARCHAR, TABLE_TYPE VARCHAR, ENGINE VARCHAR, TABLE_ROWS BIGINT, TABLE_COLLATION VARCHAR,
			CREATE_OPTIONS VARCHAR, TABLE_COMMENT VARCHAR`},
		{name: "COLUMNS", rows: eachRelation(relation.columnRows), columns: `TABLE_CATALOG VARCHAR, TABLE_SCHEMA VARCHAR,
			TABLE_NAME VARCHAR, COLUMN_NAME VARCHAR, ORDINAL_POSITION BIGINT, COLUMN_DEFAULT VARCHAR, IS_NULLABLE VARCHAR,
			DATA_TYPE VARCHAR, CHARACTER_MAXIMUM_LENGTH BIGINT, CHARACTER_OCTET_LENGTH BIGINT, NUMERIC_PRECISION BIGINT,
			NUMERIC_SCALE BIGINT, DATETIME_PRECISION BIGINT, CHARACTER_SET_NAME VARCHAR, COLLATION_NAME VARCHAR,
			COLUMN_TYPE VARCHAR, COLUMN_KEY VARCHAR, EXTRA VARCHAR, COLUMN_COMMENT VARCHAR, GENERATION_EXPRESSION VARCHAR`},
		{name: "STATISTICS", rows: eachRelation(relation.statisticsRows), columns: `TABLE_CATALOG VARCHAR, TABLE_SCHEMA VARCHAR,
			TABLE_NAME VARCHAR, NON_UNIQUE BIGINT, INDEX_SCHEMA VARCHAR, INDEX_NAME VARCHAR, SEQ_IN_INDEX BIGINT, COLUMN_NAME VARCHAR,
			COLLATION VARCHAR, CARDINALITY BIGINT, SUB_PART BIGINT, NULLABLE VARCHAR, INDEX_TYPE VARCHAR, INDEX_COMMENT VARCHAR`},
		{name: "TABLE_CONSTRAINTS", rows: eachRelation(relation.constraintRows), columns: `CONSTRAINT_CATALOG VARCHAR,
			CONSTRAINT_SCHEMA VARCHAR, CONSTRAINT_NAME VARCHAR, TABLE_SCHEMA VARCHAR, TABLE_NAME VARCHAR, CONSTRAINT_TYPE VARCHAR`},
		{name: "CHECK_CONSTRAINTS", rows: eachRelation(relation.checkRows), columns: `CONSTRAINT_CATALOG VARCHAR,
			CONSTRAINT_SCHEMA VARCHAR, CONSTRAINT_NAME VARCHAR, TABLE_SCHEMA VARCHAR, TABLE_NAME VARCHAR, CHECK_CLAUSE VARCHAR`},
		{name: "KEY_COLUMN_USAGE", rows: eachRelation(relation.keyUsageRows), columns: `CONSTRAINT_CATALOG VARCHAR,
			CONSTRAINT_SCHEMA VARCHAR, CONSTRAINT_NAME VARCHAR, TABLE_CATALOG VARCHAR, TABLE_SCHEMA VARCHAR, TABLE_NAME VARCHAR,
			COLUMN_NAME VARCHAR, ORDINAL_POSITION BIGINT, POSITION_IN_UNIQUE_CONSTRAINT BIGINT, REFERENCED_TABLE_SCHEMA VARCHAR,
			REFERENCED_TABLE_NAME VARCHAR, REFERENCED_COLUMN_NAME VARCHAR`},
		{name: "VIEWS", rows: eachRelation(relation.viewRows), columns: `TABLE_CATALOG VARCHAR, TABLE_SCHEMA VARCHAR,
			TABLE_NAME VARCHAR, VIEW_DEFINITION VARCHAR`},
		{name: "KEYWORDS", rows: keywordRows, columns: "WORD VARCHAR, RESERVED BIGINT"},
		// The catalog holds no foreign keys and no stored procedures, but tools ask for them.
		{name: "REFERENTIAL_CONSTRAINTS", rows: none, columns: `CONSTRAINT_CATALOG VARCHAR, CONSTRAINT_SCHEMA VARCHAR,
			CONSTRAINT_NAME VARCHAR, UNIQUE_CONSTRAINT_SCHEMA VARCHAR, UNIQUE_CONSTRAINT_NAME VARCHAR, UPDATE_RULE VARCHAR,
			DELETE_RULE VARCHAR, TABLE_NAME VARCHAR, REFERENCED_TABLE_NAME VARCHAR`},
		{name: "ROUTINES", rows: none, columns: `SPECIFIC_NAME VARCHAR, ROUTINE_CATALOG VARCHAR, ROUTINE_SCHEMA VARCHAR,
			ROUTINE_NAME VARCHAR, ROUTINE_TYPE VARCHAR, ROUTINE_COMMENT VARCHAR`},
		{name: "PARAMETERS", rows: none, columns: `SPECIFIC_CATALOG VARCHAR, SPECIFIC_SCHEMA VARCHAR, SPECIFIC_NAME VARCHAR,
			ORDINAL_POSITION BIGINT, PARAMETER_MODE VARCHAR, PARAMETER_NAME VARCHAR, DATA_TYPE VARCHAR, CHARACTER_MAXIMUM_LENGTH BIGINT,
			CHARACTER_OCTET_LENGTH BIGINT, NUMERIC_PRECISION BIGINT, NUMERIC_SCALE BIGINT, DATETIME_PRECISION BIGINT,
			DTD_IDENTIFIER VARCHAR, ROUTINE_TYPE VARCHAR`},
		// Rights are granted on whole schemas, which MySQL too leaves out of these two.
		{name: "TABLE_PRIVILEGES", rows: none, columns: `GRANTEE VARCHAR, TABLE_CATALOG VARCHAR, TABLE_SCHEMA VARCHAR,
			TABLE_NAME VARCHAR, PRIVILEGE_TYPE VARCHAR, IS_GRANTABLE VARCHAR`},
		{name: "COLUMN_PRIVILEGES", rows: none, columns: `GRANTEE VARCHAR, TABLE_CATALOG VARCHAR, TABLE_SCHEMA VARCHAR,
			TABLE_NAME VARCHAR, COLUMN_NAME VARCHAR, PRIVILEGE_TYPE VARCHAR, IS_GRANTABLE VARCHAR`},
	}
	for i := range views {
		views[i].schema = schema.InformationSchema
	}
	return views
}

func (s *Service) schemataRows() (rows []schema.Row) {
	for _, name := range s.schemaRows() {
		rows = append(rows, row(catalogName, name[0], characterSet, collation))
	}
	return rows
}

func keywordRows(*Service) (rows []schema.Row) {
	for _, word := range sql.ReservedWords() {
		rows = append(rows, row(word, 1))
	}
	return rows
}

// relation is a table, or a view in the shape of one.
type relation struct {
	*schema.Table
	// view is nil for a table and for a system view.
	view *schema.View
}

// eachRelation makes the rows of a view from those of every table and view.
func eachRelation(rowsOf func(relation) []schema.Row) func(*Service) []schema.Row {
	return func(s *Service) (rows []schema.Row) {
		for _, table := range slices.Concat(s.userTables(), s.systemTables) {
			rows = append(rows, rowsOf(relation{Table: table})...)
		}
		catalog := s.config.Placement.Catalog()
		for _, view := range catalog.Views() {
			rows = append(rows, rowsOf(relation{s.shapeOf(view, catalog), view})...)
		}
		return rows
	}
}

// shapeOf gives no columns to a view that no longer fits the tables under it.
func (s *Service) shapeOf(view *schema.View, catalog *schema.Catalog) *schema.Table {
	shape := &schema.Table{Schema: view.Schema, Name: view.Name}
	text := "SELECT * FROM " + quote(view.Schema) + "." + quote(view.Name)
	if bound, err := sql.Bind(text, sql.Context{Catalog: catalog, System: s.systemTables, Functions: s.config.Functions}); err == nil {
		for _, column := range bound.(*sql.Query).Columns {
			shape.AddColumn(schema.Column{Name: column.Name, Type: column.Type})
		}
	}
	return shape
}

// kept is a cell that stays a string, not NULL, when it is empty.
func kept(s string) schema.Value { return schema.StringValue(s) }

func (r relation) tableRows() []schema.Row {
	kind, options := "BASE TABLE", ""
	switch {
	case r.view != nil:
		kind = "VIEW"
	case schema.IsSystemSchema(r.Schema):
		kind = "SYSTEM VIEW"
	case r.Replicated:
		options = "template=replicated"
	case len(r.Affinity) < len(r.Key):
		options = "affinity_key=" + columnNames(r.Table, r.Affinity)
	}
	return []schema.Row{row(catalogName, r.Schema, r.Name, kind, "Troupe", nil, collation, kept(options), kept(""))}
}

func (r relation) viewRows() []schema.Row {
	if r.view == nil {
		return nil
	}
	return []schema.Row{row(catalogName, r.Schema, r.Name, r.view.Query)}
}

func (r relation) columnRows() (rows []schema.Row) {
	keys := r.keys()
	for _, column := range r.Columns {
		if column.Hidden {
			continue
		}
		nullable, extra := "YES", ""
		if r.isRequired(&column) {
			nullable = "NO"
		}
		if column.Generated {
			extra = "auto_increment"
		}
		t := describeType(column.Type)
		name, _, _ := strings.Cut(t.spelling, "(")
		rows = append(rows, row(catalogName, r.Schema, r.Name, column.Name, len(rows)+1, column.Default, nullable, name,
			t.length, t.octets, t.precision, t.scale, t.fraction, t.characterSet, t.collation, t.spelling,
			kept(roleInKeys(keys, column.ID)), kept(extra), kept(""), kept("")))
	}
	return rows
}

func (r relation) isRequired(column *schema.Column) bool { return column.NotNull || r.IsKey(column.ID) }

func roleInKeys(keys []schema.Index, column schema.ColumnID) (role string) {
	for _, key := range keys {
		switch {
		case key.Name == primaryIndexName && key.Covers(column):
			return "PRI"
		case key.Columns[0].Column != column:
		case key.Unique && len(key.Columns) == 1:
			return "UNI"
		default:
			role = "MUL"
		}
	}
	return role
}

// keys lists the primary key and then the indexes, but for those over anything else than columns that SQL sees.
func (r relation) keys() []schema.Index {
	primary := schema.Index{Name: primaryIndexName, Unique: true}
	for _, id := range r.Key {
		primary.Columns = append(primary.Columns, schema.IndexColumn{Column: id})
	}
	return slices.DeleteFunc(append([]schema.Index{primary}, r.Indexes...), func(key schema.Index) bool {
		return !key.IsPlain() || len(key.Columns) == 0 || slices.ContainsFunc(key.Columns, func(part schema.IndexColumn) bool {
			return r.Column(part.Column).Hidden
		})
	})
}

func (r relation) statisticsRows() (rows []schema.Row) {
	for _, key := range r.keys() {
		repeats, structure := 1, "BTREE"
		if key.Unique {
			repeats = 0
		}
		if key.Name == primaryIndexName {
			structure = "HASH"
		} else if key.Kind == schema.TextIndex {
			structure = "FULLTEXT"
		}
		for i, part := range key.Columns {
			column, order, nullable := r.Column(part.Column), "A", "YES"
			if part.Descending {
				order = "D"
			}
			if r.isRequired(column) {
				nullable = ""
			}
			rows = append(rows, row(catalogName, r.Schema, r.Name, repeats, r.Schema, key.Name, i+1, column.Name,
				order, nil, nil, kept(nullable), structure, kept("")))
		}
	}
	return rows
}

func (r relation) constraintRows() (rows []schema.Row) {
	add := func(name, kind string) { rows = append(rows, row(catalogName, r.Schema, name, r.Schema, r.Name, kind)) }
	for _, key := range r.keys() {
		if key.Name == primaryIndexName {
			add(key.Name, "PRIMARY KEY")
		} else if key.Unique {
			add(key.Name, "UNIQUE")
		}
	}
	for _, check := range r.Checks {
		add(check.Name, "CHECK")
	}
	return rows
}

func (r relation) checkRows() (rows []schema.Row) {
	for _, check := range r.Checks {
		rows = append(rows, row(catalogName, r.Schema, check.Name, r.Schema, r.Name, check.Condition))
	}
	return rows
}

func (r relation) keyUsageRows() (rows []schema.Row) {
	for _, key := range r.keys() {
		for i, part := range key.Columns {
			if key.Unique {
				rows = append(rows, row(catalogName, r.Schema, key.Name, catalogName, r.Schema, r.Name,
					r.Column(part.Column).Name, i+1, nil, nil, nil, nil))
			}
		}
	}
	return rows
}
