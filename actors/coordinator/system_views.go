package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/actors/reducer"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// systemView defines a view of the cluster's own state.
type systemView struct {
	// schema is SYS unless it is set.
	schema string
	name   string
	// columns lists each one's name and type, between commas.
	columns string
	rows    func(*Service) []schema.Row
	// perNode says that rows gives one node's part, so that every node must be asked.
	perNode bool
	// private says that only those who may read schema SYS may read it.
	private bool
}

func systemViews() []systemView {
	return append(informationViews(), []systemView{
		{name: "SCHEMAS", rows: (*Service).schemaRows, columns: "SCHEMA_NAME VARCHAR"},
		{name: "TABLES", rows: (*Service).tableRows, columns: `SCHEMA_NAME VARCHAR, TABLE_NAME VARCHAR, CACHE_NAME VARCHAR,
			CACHE_MODE VARCHAR, BACKUPS BIGINT, AFFINITY_KEY_COLUMN VARCHAR, KEY_TYPE_NAME VARCHAR, VALUE_TYPE_NAME VARCHAR`},
		{name: "TABLE_COLUMNS", rows: (*Service).columnRows, columns: `SCHEMA_NAME VARCHAR, TABLE_NAME VARCHAR, COLUMN_NAME VARCHAR,
			ORDINAL_POSITION BIGINT, TYPE VARCHAR, NULLABLE BOOLEAN, PK BOOLEAN, DEFAULT_VALUE VARCHAR, AFFINITY_COLUMN BOOLEAN`},
		{name: "INDEXES", rows: (*Service).indexRows, columns: `SCHEMA_NAME VARCHAR, TABLE_NAME VARCHAR, INDEX_NAME VARCHAR,
			INDEX_TYPE VARCHAR, COLUMNS VARCHAR, IS_PK BOOLEAN, IS_UNIQUE BOOLEAN, IS_READY BOOLEAN`},
		{name: "VIEWS", rows: (*Service).viewRows, columns: "SCHEMA_NAME VARCHAR, VIEW_NAME VARCHAR, SQL VARCHAR"},
		{name: "USERS", rows: (*Service).userRows, private: true, columns: "USER_NAME VARCHAR, RIGHTS VARCHAR"},
		{name: "NODES", rows: (*Service).nodeRows, columns: `NODE_ID VARCHAR, ADDRESS VARCHAR, STATE VARCHAR, IS_LOCAL BOOLEAN,
			IS_VOTER BOOLEAN, IS_DURABLE BOOLEAN`},
		{name: "PARTITION_STATES", rows: (*Service).partitionRows, columns: `PARTITION_ID BIGINT, NODE_ID VARCHAR, IS_PRIMARY BOOLEAN,
			STATE VARCHAR, IS_REPLICATED BOOLEAN, EPOCH BIGINT`},
		{name: "NODE_METRICS", rows: (*Service).metricRows, perNode: true, columns: `NODE_ID VARCHAR, STATEMENTS BIGINT,
			OPEN_QUERIES BIGINT, QUERY_MEMORY BIGINT, CACHED_PLANS BIGINT, KEY_READS BIGINT, KEY_WRITES BIGINT,
			DATA_MEMORY BIGINT, DATA_LIMIT BIGINT, MAILBOX_DEPTH BIGINT, REPLICATION_LAG BIGINT, SPILLED BIGINT`},
		{name: "LATENCIES", rows: (*Service).latencyRows, perNode: true, columns: "NODE_ID VARCHAR, OPERATION VARCHAR, UP_TO DOUBLE, REQUESTS BIGINT"},
		{name: "TABLE_SIZES", rows: (*Service).sizeRows, perNode: true, columns: `SCHEMA_NAME VARCHAR, TABLE_NAME VARCHAR,
			PARTITION_ID BIGINT, NODE_ID VARCHAR, IS_PRIMARY BOOLEAN, ROW_COUNT BIGINT, BYTES BIGINT`},
		{name: "SQL_QUERIES", rows: (*Service).runningRows, perNode: true, columns: `QUERY_ID VARCHAR, SQL VARCHAR,
			ORIGIN_NODE_ID VARCHAR, START_TIME TIMESTAMP, DURATION DOUBLE, SCHEMA_NAME VARCHAR, STATE VARCHAR`},
		{name: "SQL_QUERIES_HISTORY", rows: (*Service).historyRows, perNode: true, columns: `SCHEMA_NAME VARCHAR, SQL VARCHAR,
			NODE_ID VARCHAR, EXECUTIONS BIGINT, FAILURES BIGINT, DURATION_MIN DOUBLE, DURATION_MAX DOUBLE, DURATION_TOTAL DOUBLE,
			ROWS_SCANNED BIGINT, LAST_START_TIME TIMESTAMP`},
	}...)
}

// defineSystemTables describes each of systemViews to the binder.
func defineSystemTables() (tables []*schema.Table, err error) {
	for _, view := range systemViews() {
		table := &schema.Table{Schema: cmp.Or(view.schema, schema.SystemSchema), Name: view.name}
		for column := range strings.SplitSeq(view.columns, ",") {
			words := strings.Fields(column)
			t, err := schema.ParseType(words[1])
			if err != nil {
				return nil, err
			}
			table.AddColumn(schema.Column{Name: words[0], Type: t})
		}
		// A table needs a key. No query can name this one, so no row has it.
		table.Key = []schema.ColumnID{table.AddColumn(schema.Column{Name: "_row", Type: schema.TypeOf(schema.BigInt), Hidden: true})}
		if err := table.Prepare(); err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func (s *Service) systemView(name string) (view systemView, table *schema.Table, ok bool) {
	i := slices.IndexFunc(s.systemTables, func(table *schema.Table) bool { return table.QualifiedName() == name })
	if i < 0 {
		return view, nil, false
	}
	return systemViews()[i], s.systemTables[i], true
}

func (s *Service) readSystemViews(ctx context.Context, names []string) (map[string]reducer.SystemView, error) {
	if len(names) == 0 {
		return nil, nil
	}
	contents := map[string]reducer.SystemView{}
	for _, name := range names {
		view, table, ok := s.systemView(name)
		if !ok {
			continue
		}
		rows := view.rows(s)
		for _, member := range s.config.Placement.Map().Members {
			if view.perNode && member.IsUp() && member.Id != s.config.Placement.Self() {
				theirs, err := s.listRemoteRows(ctx, member.Address, name)
				if err != nil {
					return nil, err
				}
				rows = append(rows, theirs...)
			}
		}
		contents[name] = reducer.SystemView{Table: table, Rows: visibleRows(access.From(ctx), table, rows)}
	}
	return contents, nil
}

func (s *Service) listRemoteRows(ctx context.Context, address, name string) ([]schema.Row, error) {
	listed, err := inquire[*messages.SystemViewListed](ctx, s, inquiriesAt(address), &messages.ListSystemView{Name: name})
	if err != nil {
		return nil, err
	}
	return fragment.DecodeRows(listed.Rows)
}

func (s *Service) listLocalRows(name string) *messages.SystemViewListed {
	view, _, ok := s.systemView(name)
	if !ok || s.config.Placement.Map() == nil {
		return &messages.SystemViewListed{}
	}
	return &messages.SystemViewListed{Rows: fragment.EncodeRows(view.rows(s))}
}

// row makes a row of a system view. An empty string is NULL, a time is in UTC, and a duration is in milliseconds.
func row(cells ...any) schema.Row {
	values := make(schema.Row, len(cells))
	for i, cell := range cells {
		switch cell := cell.(type) {
		case nil:
		case schema.Value:
			values[i] = cell
		case string:
			if cell != "" {
				values[i] = schema.StringValue(cell)
			}
		case bool:
			values[i] = schema.BoolValue(cell)
		case int:
			values[i] = schema.IntValue(int64(cell))
		case int64:
			values[i] = schema.IntValue(cell)
		case time.Duration:
			values[i] = schema.FloatValue(float64(cell.Microseconds()) / 1000)
		case time.Time:
			values[i] = schema.TimestampValue(schema.Timestamp, cell.UnixMicro(), 0)
		default:
			panic(fmt.Sprintf("a system view cannot show a %T", cell))
		}
	}
	return values
}
