package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// textSettings fix how PostgreSQL spells values, which is how they reach us.
var textSettings = map[string]string{
	"client_encoding": "UTF8", "DateStyle": "ISO", "IntervalStyle": "iso_8601", "TimeZone": "UTC",
	"extra_float_digits": "3", "bytea_output": "hex", "application_name": "troupe follow",
	// The first copy must fail rather than leave out rows, and may take long.
	"row_security": "off", "statement_timeout": "0", "idle_in_transaction_session_timeout": "0",
}

var (
	passwordSetting = regexp.MustCompile(`(?i)(?:^|[\s?&])password\s*=`)
	notInSlotName   = regexp.MustCompile(`[^a-z0-9_]`)
)

const longestSlotName = 63

// source is the PostgreSQL database.
type source struct {
	*pgx.Conn
	// slot names both the replication slot and the publication.
	slot string
	// replication is opened on first use.
	replication *pgconn.PgConn
}

// connect reaches the source, and takes the lock that keeps other followers of the slot away until close.
func connect(ctx context.Context, address, slot string) (*source, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	if notInSlotName.MatchString(slot) || len(slot) > longestSlotName {
		return nil, fmt.Errorf("the slot name %q must be at most %d lower-case letters, digits and underscores", slot, longestSlotName)
	}
	derived := "troupe_" + notInSlotName.ReplaceAllString(strings.ToLower(cmp.Or(config.Database, config.User)), "_")
	s := &source{slot: cmp.Or(slot, derived[:min(len(derived), longestSlotName)])}
	if s.Conn, err = pgx.ConnectConfig(ctx, config); err != nil {
		return nil, err
	}
	if err := s.lock(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func parseAddress(address string) (*pgx.ConnConfig, error) {
	hasPassword := passwordSetting.MatchString(address)
	if parsed, err := url.Parse(address); err == nil && !hasPassword {
		_, hasPassword = parsed.User.Password()
	}
	if hasPassword {
		return nil, errors.New("other users of this machine can read a password in the URL; put it in PGPASSWORD or ~/.pgpass")
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The library's message quotes the text, in which a mistyped password may stand.
		return nil, errors.New("cannot read the PostgreSQL URL; it should look like postgres://user@host:5432/database")
	}
	maps.Copy(config.RuntimeParams, textSettings)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	return config, nil
}

// lock waits a moment, for the connection of a follower that was just killed.
func (s *source) lock(ctx context.Context) error {
	_, err := s.Exec(ctx, fmt.Sprintf(`BEGIN; SET LOCAL lock_timeout = '3s'; SELECT pg_advisory_lock(hashtext('troupe follow'), hashtext('%s')); COMMIT`, s.slot))
	const lockNotAvailable = "55P03"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == lockNotAvailable {
		return fmt.Errorf("%w %s", errSlotBusy, s.slot)
	}
	return err
}

func (s *source) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if s.replication != nil {
		_ = s.replication.Close(ctx)
	}
	_ = s.Close(ctx)
}

func (s *source) replicationConn(ctx context.Context) (_ *pgconn.PgConn, err error) {
	if s.replication == nil {
		config := s.Config().Config
		config.RuntimeParams["replication"] = "database"
		s.replication, err = pgconn.ConnectConfig(ctx, &config)
	}
	return s.replication, err
}

// identity tells this server and its physical replicas from all others.
func (s *source) identity(ctx context.Context) (id string, err error) {
	err = s.QueryRow(ctx, `SELECT system_identifier::text FROM pg_control_system()`).Scan(&id)
	return id, err
}

func (s *source) hasSlot(ctx context.Context) (exists bool, err error) {
	err = s.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = $1)`, s.slot).Scan(&exists)
	return exists, err
}

// createSlot publishes the tables, and returns the slot's first position with the name of the snapshot taken there.
func (s *source) createSlot(ctx context.Context, tables []*sourceTable) (pglogrepl.LSN, string, error) {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = table.rowsSQL()
	}
	conn, err := s.replicationConn(ctx)
	if err != nil {
		return 0, "", err
	}
	publish := fmt.Sprintf(`CREATE PUBLICATION "%s" FOR TABLE %s WITH (publish_via_partition_root = true)`, s.slot, strings.Join(names, ", "))
	if _, err := s.Exec(ctx, publish); err != nil {
		return 0, "", err
	}
	created, err := pglogrepl.CreateReplicationSlot(ctx, conn, `"`+s.slot+`"`, "pgoutput", pglogrepl.CreateReplicationSlotOptions{SnapshotAction: "EXPORT_SNAPSHOT"})
	if err != nil {
		return 0, "", err
	}
	start, err := pglogrepl.ParseLSN(created.ConsistentPoint)
	return start, created.SnapshotName, err
}

func (s *source) dropSlot(ctx context.Context) error {
	const drop = `SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = $1 AND database = current_database()`
	if _, err := s.Exec(ctx, drop, s.slot); err != nil {
		return err
	}
	_, err := s.Exec(ctx, fmt.Sprintf(`DROP PUBLICATION IF EXISTS "%s"`, s.slot))
	return err
}

// checkSlotResumesAt makes sure that PostgreSQL still has every change after a position.
// The slot is confirmed only up to what is stored, so one that is ahead means a gap.
func (s *source) checkSlotResumesAt(ctx context.Context, position pglogrepl.LSN) error {
	var intact bool
	const check = `SELECT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = $1 AND wal_status <> 'lost' AND confirmed_flush_lsn <= $2::text::pg_lsn)`
	if err := s.QueryRow(ctx, check, s.slot, position.String()).Scan(&intact); err != nil || intact {
		return err
	}
	return fmt.Errorf("slot %s no longer has the changes after %s; %s", s.slot, position, adviceToCopyAgain)
}

const adviceToCopyAgain = "to copy again, run troupe follow --remove, drop or empty the tables, and follow anew"
