package physical

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

func describeScan(t *tableScan, p path) string {
	text := t.Table.QualifiedName()
	if t.Alias != "" && !strings.EqualFold(t.Alias, t.Table.Name) {
		text += " " + t.Alias
	}
	text += when(t.Table.Replicated, " (replicated)") + when(p.access == messages.Operator_Scan_ACCESS_KEY, " by key")
	if p.index != nil {
		text += " by index " + p.index.Name + when(p.reverse, " in reverse")
	}
	text += clause(" by ", describeSearch(p.clauses))
	if len(p.ranges) > 1 {
		text += " (" + count(len(p.ranges), "seek") + ")"
	}
	return text + clause(" where ", conjunction(t.conditions))
}

func describeHashJoin(kind messages.Operator_JoinKind, equalities, rest []expr.Expr) string {
	if len(equalities) == 0 {
		return "Loop " + describeJoin(kind, rest)
	}
	return "Hash " + describeJoin(kind, slices.Concat(equalities, rest))
}

func describeJoin(kind messages.Operator_JoinKind, conditions []expr.Expr) string {
	name := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(kind.String(), "JOIN_KIND_"), "_", " "))
	return when(kind != messages.Operator_JOIN_KIND_INNER, name+" ") + "join" + clause(" on ", conjunction(conditions))
}

func describeItem(item logical.Item) string {
	value := item.Value.String()
	return value + when(value != item.Column.Name && item.Column.Name != "", " AS "+item.Column.Name)
}

func describeSortKey(key logical.SortKey) string {
	return key.Column.String() + when(key.Descending, " DESC") +
		when(key.NullsLast && !key.Descending, " NULLS LAST") + when(!key.NullsLast && key.Descending, " NULLS FIRST")
}

func describeLimit(limit *logical.Limit) string {
	text := "Limit ALL"
	if limit.Count != nil {
		text = "Limit " + limit.Count.String()
	}
	if limit.Offset != nil {
		text += " offset " + limit.Offset.String()
	}
	return text
}

// describeWanted says how many rows a limit with a count reads.
func describeWanted(limit *logical.Limit) string {
	if limit.Offset == nil {
		return limit.Count.String()
	}
	return limit.Count.String() + " + " + limit.Offset.String()
}

func conjunction(conditions []expr.Expr) string {
	if len(conditions) == 0 {
		return ""
	}
	return expr.And(conditions...).String()
}

func list[T any](items []T, describe func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = describe(item)
	}
	return strings.Join(parts, ", ")
}

func names[T fmt.Stringer](items []T) string { return list(items, T.String) }

func tuple(values []expr.Expr) string { return "(" + names(values) + ")" }

func count(n int, noun string) string { return english.Plural(n, noun, "") }

// clause introduces a text, unless it is empty.
func clause(introduction, text string) string { return when(text != "", introduction+text) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
