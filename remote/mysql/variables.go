package mysql

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	localVariable    = "local"
	nodeVariable     = "node_id"
	readOnlyVariable = "transaction_read_only"
	rowLimitVariable = "sql_select_limit"
)

// variable is one of those that a connection can read as @@name.
type variable struct {
	initial schema.Value
	// assign gives effect to a new value, and returns it as it is to be kept. Where it is nil the
	// variable tells a fact about the server, and setting it, which drivers do unasked, changes nothing.
	assign func(c *connection, value schema.Value) (schema.Value, error)
}

func fact(text string) variable   { return variable{initial: schema.StringValue(text)} }
func count(number int64) variable { return variable{initial: schema.IntValue(number)} }

// option is a variable that stands for a setting of the coordinator's session.
func option(setting string, initial schema.Value) variable {
	return variable{initial, func(c *connection, value schema.Value) (schema.Value, error) {
		return value, c.session.exec("SET " + setting + " = " + literal(value))
	}}
}

// only is a fact that a client would get wrong data for disbelieving.
func only(allowed ...string) variable {
	initial := schema.StringValue(allowed[0])
	return variable{initial, func(_ *connection, value schema.Value) (schema.Value, error) {
		if !value.IsNull() && !slices.ContainsFunc(allowed, func(name string) bool { return strings.EqualFold(name, value.String()) }) {
			return value, schema.Errorf(schema.CodeUnsupported, "%s is not supported: connections always use %s", value.Literal(), allowed[0])
		}
		return initial, nil
	}}
}

// toggle is a variable that is 0 or 1.
func toggle(initial int64, effect func(*connection, bool) error) variable {
	return variable{schema.IntValue(initial), func(c *connection, value schema.Value) (schema.Value, error) {
		on, err := schema.Convert(value, schema.TypeOf(schema.Boolean))
		if err != nil || on.IsNull() {
			return value, schema.Errorf(schema.CodeBadArgument, "%s is neither ON nor OFF", value.Literal())
		}
		if effect != nil {
			err = effect(c, on.Bool())
		}
		return schema.IntValue(on.Int()), err
	}}
}

// checkNode refuses an unknown node when it is named, and not only at the next query.
func checkNode(c *connection, value schema.Value) (schema.Value, error) {
	node := schema.StringValue(value.String())
	return node, c.session.run(&messages.QueryRequest{Text: "SELECT 1", Within: onNode(node.Text())}, ignorePage)
}

func onNode(node string) *messages.Within {
	if node == "" {
		return nil
	}
	return &messages.Within{Place: &messages.Within_Node{Node: node}}
}

var (
	off     = schema.IntValue(0)
	unicode = only("utf8mb4", "utf8", "utf8mb3")

	knownVariables = map[string]variable{
		"autocommit":     toggle(1, (*connection).setAutocommit),
		readOnlyVariable: toggle(0, nil),

		"collocated":         option("COLLOCATED", off),
		"distributed_joins":  option("DISTRIBUTED_JOINS", off),
		"enforce_join_order": option("ENFORCE_JOIN_ORDER", off),
		"lazy":               option("LAZY", off),
		localVariable:        toggle(0, nil),
		nodeVariable:         {schema.StringValue(""), checkNode},
		"page_size":          option("PAGE_SIZE", schema.IntValue(schema.DefaultPageRows)),
		"query_timeout":      option("QUERY_TIMEOUT", off),

		"character_set_client": unicode, "character_set_connection": unicode, "character_set_results": unicode,
		"character_set_database": unicode, "character_set_server": unicode, "time_zone": only("+00:00", "UTC", "SYSTEM", "+0:00", "Z"),

		"collation_connection": fact("utf8mb4_bin"), "collation_database": fact("utf8mb4_bin"), "collation_server": fact("utf8mb4_bin"),
		"sql_mode":              fact("ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES,NO_AUTO_VALUE_ON_ZERO,STRICT_TRANS_TABLES"),
		"transaction_isolation": fact("SERIALIZABLE"), "system_time_zone": fact("UTC"), "default_storage_engine": fact("Troupe"),
		"version": fact(serverVersion), "version_comment": fact("Troupe"), "license": fact(""), "init_connect": fact(""),
		"session_track_system_variables": fact(""), "session_track_schema": count(1),
		"max_allowed_packet": count(schema.MaxStatementBytes), "net_buffer_length": count(16 << 10),
		"net_write_timeout": count(int64(schema.MaxCursorIdle.Seconds())), "net_read_timeout": count(neverSeconds),
		"wait_timeout": count(neverSeconds), "interactive_timeout": count(neverSeconds), "max_connections": count(schema.MaxConnections),
		"auto_increment_increment": count(1), "lower_case_table_names": count(2), "sql_auto_is_null": count(0),
		"performance_schema": count(0), "query_cache_size": count(0), "query_cache_type": fact("OFF"), "read_only": count(0),
		"foreign_key_checks": count(0), "unique_checks": count(1), rowLimitVariable: rowLimit,
	}

	// otherSpellings has Ignite's names, and those of MySQL's other versions.
	otherSpellings = map[string]string{
		"distributedjoins": "distributed_joins", "enforcejoinorder": "enforce_join_order", "nodeid": nodeVariable,
		"pagesize": "page_size", "querytimeout": "query_timeout", "max_execution_time": "query_timeout",
		"tx_isolation": "transaction_isolation", "tx_read_only": readOnlyVariable,
	}

	// rowLimit is how drivers carry out a statement's "max rows".
	rowLimit = variable{assign: func(_ *connection, value schema.Value) (schema.Value, error) {
		return schema.Convert(value, schema.TypeOf(schema.BigInt))
	}}
)

// neverSeconds is the longest time-out that MySQL can report.
const neverSeconds = 365 * 24 * 60 * 60

// variables holds the values that a connection has set.
type variables map[string]schema.Value

func findVariable(spelling string) (name string, err error) {
	if name = strings.ToLower(spelling); otherSpellings[name] != "" {
		name = otherSpellings[name]
	}
	if _, known := knownVariables[name]; !known {
		err = schema.Errorf(schema.CodeUnsupported, "there is no variable %s%s", spelling, schema.Suggest(name, variableNames()))
	}
	return name, err
}

func variableNames() []string { return slices.Sorted(maps.Keys(knownVariables)) }

func (v variables) get(name string) schema.Value {
	if value, set := v[name]; set {
		return value
	}
	return knownVariables[name].initial
}

func (v variables) isOn(name string) bool { return v.get(name).Int() != 0 }

// within is the partitions to which the connection keeps, or nil for all.
func (v variables) within() *messages.Within {
	node := v.get(nodeVariable).Text()
	if node == "" && v.isOn(localVariable) {
		return &messages.Within{Place: &messages.Within_Local{Local: true}}
	}
	return onNode(node)
}
