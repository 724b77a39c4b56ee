package ddl

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// option applies the value of one parameter of WITH to a table.
type option func(table *schema.Table, value string) error

// options are Ignite's parameters, and two of Troupe's own. Those that only check their value tune
// something that Troupe always does, or has no need of.
var options = map[string]option{
	"template": func(table *schema.Table, value string) error {
		table.Replicated = strings.EqualFold(value, "replicated")
		return oneOf("partitioned", "replicated")(table, value)
	},
	"backups": func(table *schema.Table, value string) (err error) {
		table.Backups, err = atLeast(0, value)
		return err
	},
	"max_entries": func(table *schema.Table, value string) (err error) {
		table.MaxEntries, err = atLeast(1, value)
		return err
	},
	"ttl":          setTTL,
	"affinity_key": setAffinity,
	"cache_name":   func(table *schema.Table, value string) error { table.Cache = value; return nil },
	"key_type":     func(table *schema.Table, value string) error { table.KeyType = value; return nil },
	"value_type":   func(table *schema.Table, value string) error { table.ValueType = value; return nil },
	"encrypted": func(_ *schema.Table, value string) error {
		if !strings.EqualFold(value, "false") {
			return schema.Errorf(schema.CodeUnsupported, "encryption on disk is not supported")
		}
		return nil
	},

	"atomicity":                  oneOf("atomic", "transactional", "transactional_snapshot"),
	"write_synchronization_mode": oneOf("full_sync", "primary_sync", "full_async"),
	"wrap_key":                   oneOf("true", "false"),
	"wrap_value":                 oneOf("true", "false"),
	"parallelism":                func(_ *schema.Table, value string) error { _, err := atLeast(1, value); return err },
	"cache_group":                func(*schema.Table, string) error { return nil },
	"data_region":                func(*schema.Table, string) error { return nil },
}

var (
	otherSpellings = map[string]string{"affinitykey": "affinity_key", "cachegroup": "cache_group"}
	// switches mean true when they are given without a value.
	switches = []string{"wrap_key", "wrap_value", "encrypted"}
)

// options reads what follows WITH: one or more quoted lists of name=value.
func (t *tableReader) options() {
	seen := map[string]bool{}
	t.List(func() {
		if kind := t.Peek().Kind; kind != lex.QuotedName && kind != lex.String {
			t.Unexpected(`parameters in quotes, such as "template=replicated"`)
		}
		list := t.Next()
		for setting := range strings.SplitSeq(list.Text, ",") {
			if strings.TrimSpace(setting) != "" {
				t.Fail(list.Blame(applyOption(t.table, setting, seen)))
			}
		}
	})
}

func applyOption(table *schema.Table, setting string, seen map[string]bool) error {
	name, value, hasValue := strings.Cut(setting, "=")
	name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
	if usual, found := otherSpellings[name]; found {
		name = usual
	}
	if !hasValue && slices.Contains(switches, name) {
		value = "true"
	}
	switch {
	case options[name] == nil:
		return schema.Errorf(schema.CodeBadDefinition, "WITH has no parameter %s%s", name, schema.Suggest(name, slices.Sorted(maps.Keys(options))))
	case seen[name]:
		return schema.Errorf(schema.CodeBadDefinition, "parameter %s is given twice", name)
	case value == "":
		return schema.Errorf(schema.CodeBadDefinition, "parameter %s needs a value", name)
	}
	seen[name] = true
	if err := options[name](table, value); err != nil {
		return schema.Within(err, "parameter %s", name)
	}
	return nil
}

func oneOf(choices ...string) option {
	return func(_ *schema.Table, value string) error {
		if !slices.Contains(choices, strings.ToLower(value)) {
			return schema.Errorf(schema.CodeBadDefinition, "%s is not one of %s", value, strings.Join(choices, ", "))
		}
		return nil
	}
}

func atLeast(least int, value string) (int, error) {
	number, err := strconv.ParseInt(value, 10, 32)
	if err != nil || int(number) < least {
		return 0, schema.Errorf(schema.CodeBadDefinition, "%s is not a whole number of at least %d", value, least)
	}
	return int(number), nil
}

func setTTL(table *schema.Table, value string) (err error) {
	if table.TTL, err = time.ParseDuration(value); err != nil || table.TTL <= 0 {
		return schema.Errorf(schema.CodeBadDefinition, "%s is not a positive duration, such as 30s or 1h30m", value)
	}
	return nil
}

func setAffinity(table *schema.Table, value string) error {
	column, err := names.Column(table, lex.Token{Text: strings.Trim(value, "'")})
	if err == nil {
		table.Affinity = []schema.ColumnID{column.ID}
	}
	return err
}
