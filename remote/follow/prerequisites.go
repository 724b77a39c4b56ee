package follow

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Each query yields one line for each thing to change. Identity is checked before anything is
// published, since PostgreSQL refuses updates to a published table that has none.
const (
	serverProblems = `SELECT problem FROM (VALUES
		(current_setting('server_version_num')::int < 130000, 'upgrade to PostgreSQL 13 or later'),
		(current_setting('wal_level') <> 'logical',
			format('wal_level is %s: run ALTER SYSTEM SET wal_level = logical; and restart PostgreSQL', current_setting('wal_level'))),
		((SELECT NOT (rolreplication OR rolsuper) FROM pg_roles WHERE rolname = current_user),
			format('the user may not replicate: run ALTER ROLE %I REPLICATION;', current_user)),
		(NOT has_database_privilege(current_database(), 'CREATE'),
			format('the user may not create a publication: run GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)),
		((SELECT count(*) >= current_setting('max_replication_slots')::int FROM pg_replication_slots),
			'no replication slot is free: raise max_replication_slots, and restart PostgreSQL')
		) checks (failed, problem) WHERE failed`

	tableProblems = `SELECT problem FROM pg_class c, LATERAL (VALUES
		(c.relkind NOT IN ('r', 'p') OR c.relpersistence <> 'p',
			format('%s is not a logged table: leave it out with --tables', c.oid::regclass)),
		(c.oid = $1::oid AND NOT pg_has_role(c.relowner, 'USAGE'),
			format('the user must own table %s to publish it: run GRANT %s TO %I;', c.oid::regclass, c.relowner::regrole, current_user)),
		(c.relkind = 'r' AND c.relreplident <> 'f' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indimmediate
				AND (c.relreplident = 'd' AND indisprimary OR c.relreplident = 'i' AND indisreplident)),
			format('table %1$s has no replica identity: give it a primary key, run ALTER TABLE %1$s REPLICA IDENTITY FULL; or leave it out with --tables',
				c.oid::regclass))
		) checks (failed, problem) WHERE failed AND (c.oid = $1::oid OR c.oid IN (SELECT relid FROM pg_partition_tree($1::oid)))`
)

// checkPrerequisites reports at once all that must change before the tables can be followed.
func (s *source) checkPrerequisites(ctx context.Context, tables []*sourceTable) error {
	rows, _ := s.Query(ctx, serverProblems)
	problems, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for i := 0; err == nil && i < len(tables); i++ {
		rows, _ = s.Query(ctx, tableProblems, tables[i].OID)
		problems, err = pgx.AppendRows(problems, rows, pgx.RowTo[string])
	}
	if err != nil || len(problems) == 0 {
		return err
	}
	return errors.New("PostgreSQL is not ready to be followed:\n  - " + strings.Join(problems, "\n  - "))
}
