package follow

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// sourceTable is a source table as the follower last knew it. It is stored, so that a change shows after a restart too.
type sourceTable struct {
	OID          uint32
	Schema, Name string
	Partitioned  bool
	// Files changes whenever PostgreSQL rewrites the table.
	Files   string
	Columns []sourceColumn
	// Key names the columns of the replica identity, or else of the primary key; none if there is neither.
	// A deferrable key does not count, since two rows may share it within a transaction.
	Key []string
	// Rows is PostgreSQL's estimate.
	Rows int64
}

type sourceColumn struct {
	Name     string
	TypeOID  uint32
	Modifier int32
	Type     sourceType
}

func (t *sourceTable) String() string { return t.Schema + "." + t.Name }

// rowsSQL names the table's rows: with those of its partitions, but not of tables that inherit from it.
func (t *sourceTable) rowsSQL() string {
	name := pgx.Identifier{t.Schema, t.Name}.Sanitize()
	if t.Partitioned {
		return name
	}
	return "ONLY " + name
}

// findTables resolves names as PostgreSQL would; none means every table that can be published.
func (s *source) findTables(ctx context.Context, names []string) (tables []*sourceTable, err error) {
	rows, _ := s.Query(ctx, `
		SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE CASE WHEN coalesce(cardinality($1::text[]), 0) > 0 THEN c.oid = ANY ($1::text[]::regclass[])
			ELSE c.relkind IN ('r', 'p') AND c.relpersistence = 'p' AND NOT c.relispartition
				AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_' END
		ORDER BY n.nspname, c.relname`, names)
	oids, err := pgx.CollectRows(rows, pgx.RowTo[uint32])
	if err != nil {
		return nil, err
	}
	if len(oids) == 0 {
		return nil, errors.New("the database has no table to follow")
	}
	return s.describeTables(ctx, oids)
}

func (s *source) describeTables(ctx context.Context, oids []uint32) ([]*sourceTable, error) {
	tables := make([]*sourceTable, len(oids))
	for i, oid := range oids {
		tables[i] = &sourceTable{OID: oid}
		if err := s.describeTable(ctx, tables[i]); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// withLeaves selects the tables that hold the rows of table $1.
const withLeaves = `WITH leaves AS (
	SELECT * FROM pg_class WHERE relkind = 'r' AND (oid = $1::oid OR oid IN (SELECT relid FROM pg_partition_tree($1::oid)))) `

const filesOfLeaves = `(SELECT coalesce(string_agg(relfilenode::text, ',' ORDER BY oid), '') FROM leaves)`

func (s *source) describeTable(ctx context.Context, t *sourceTable) error {
	err := s.QueryRow(ctx, withLeaves+`
		SELECT n.nspname, c.relname, c.relkind = 'p', `+filesOfLeaves+`,
			(SELECT coalesce(sum(greatest(reltuples, 0)), 0)::bigint FROM leaves),
			(SELECT array(SELECT attname::text FROM unnest(indkey[0:indnkeyatts - 1]) WITH ORDINALITY k (attnum, place)
					JOIN pg_attribute a ON attrelid = c.oid AND a.attnum = k.attnum ORDER BY place)
				FROM pg_index WHERE indrelid = c.oid AND indimmediate AND (indisreplident OR indisprimary) ORDER BY indisreplident DESC LIMIT 1)
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = $1::oid`, t.OID,
	).Scan(&t.Schema, &t.Name, &t.Partitioned, &t.Files, &t.Rows, &t.Key)
	if err != nil {
		return err
	}
	// Logical replication does not send generated columns.
	rows, _ := s.Query(ctx, `SELECT attname, atttypid, atttypmod FROM pg_attribute
		WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum`, t.OID)
	t.Columns, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (c sourceColumn, err error) {
		err = row.Scan(&c.Name, &c.TypeOID, &c.Modifier)
		return c, err
	})
	for i := 0; err == nil && i < len(t.Columns); i++ {
		t.Columns[i].Type, err = s.resolveType(ctx, t.Columns[i].TypeOID, t.Columns[i].Modifier)
	}
	return err
}

// resolveType looks through domains and arrays to the type of the values.
func (s *source) resolveType(ctx context.Context, oid uint32, modifier int32) (resolved sourceType, err error) {
	for {
		var base, element uint32
		var baseModifier int32
		err := s.QueryRow(ctx, `SELECT typbasetype, typtypmod, CASE WHEN typinput = 'array_in'::regproc AND typdelim = ',' THEN typelem ELSE 0 END
			FROM pg_type WHERE oid = $1`, oid).Scan(&base, &baseModifier, &element)
		switch {
		case err != nil:
			return sourceType{}, fmt.Errorf("type %d: %w", oid, err)
		case base != 0:
			oid, modifier = base, baseModifier
		case element != 0 && !resolved.Array:
			oid, resolved.Array = element, true
		default:
			resolved.Scalar = scalarType(oid, modifier)
			return resolved, nil
		}
	}
}

// valueOfOldRows is the text of what the existing rows hold in a column that has been added; nil for NULL.
// PostgreSQL sends no change for them, so it cannot be known if it was computed row by row.
func (s *source) valueOfOldRows(ctx context.Context, t *sourceTable, column string) (value *string, known bool, err error) {
	err = s.QueryRow(ctx, withLeaves+`
		SELECT attmissingval::text, atthasmissing OR NOT (atthasdef OR attidentity <> '') OR `+filesOfLeaves+` = $3
		FROM pg_attribute WHERE attrelid IN (SELECT oid FROM leaves) AND attname = $2 ORDER BY atthasmissing DESC LIMIT 1`,
		t.OID, column, t.Files).Scan(&value, &known)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, false, nil
	}
	if value != nil {
		// PostgreSQL keeps it as an array of one.
		list, err := splitArray([]byte(*value))
		if err != nil || len(list.Elements) != 1 {
			return nil, false, err
		}
		value = list.Elements[0]
	}
	return value, known, err
}
