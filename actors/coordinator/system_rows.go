package coordinator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// primaryKeyIndex is what SYS.INDEXES calls a table's primary key, as Ignite does.
const primaryKeyIndex = "_key_PK"

func (s *Service) userTables() []*schema.Table {
	return slices.DeleteFunc(s.config.Placement.Catalog().Tables(), func(table *schema.Table) bool { return table.Owner != 0 })
}

func (s *Service) schemaRows() (rows []schema.Row) {
	names := []string{schema.PublicSchema, schema.SystemSchema, schema.InformationSchema}
	for _, table := range s.userTables() {
		names = append(names, table.Schema)
	}
	for _, view := range s.config.Placement.Catalog().Views() {
		names = append(names, view.Schema)
	}
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[schema.Fold(name)] {
			seen[schema.Fold(name)] = true
			rows = append(rows, row(name))
		}
	}
	return rows
}

func (s *Service) tableRows() (rows []schema.Row) {
	cluster := s.config.Placement.Map()
	for _, table := range s.userTables() {
		mode, backups, affinity := "PARTITIONED", int(cluster.Backups), columnNames(table, table.Affinity)
		if table.Replicated {
			mode, backups, affinity = "REPLICATED", len(cluster.Members)-1, ""
		}
		rows = append(rows, row(table.Schema, table.Name, table.Cache, mode, backups, affinity, table.KeyType, table.ValueType))
	}
	return rows
}

func columnNames(table *schema.Table, ids []schema.ColumnID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = table.Column(id).Name
	}
	return strings.Join(names, ", ")
}

func (s *Service) columnRows() (rows []schema.Row) {
	for _, table := range s.userTables() {
		visible := slices.DeleteFunc(slices.Clone(table.Columns), func(column schema.Column) bool { return column.Hidden })
		for i, column := range visible {
			isKey := table.IsKey(column.ID)
			rows = append(rows, row(table.Schema, table.Name, column.Name, i+1, column.Type.String(), !column.NotNull && !isKey,
				isKey, column.Default, !table.Replicated && slices.Contains(table.Affinity, column.ID)))
		}
	}
	return rows
}

func (s *Service) indexRows() (rows []schema.Row) {
	for _, table := range s.userTables() {
		rows = append(rows, row(table.Schema, table.Name, primaryKeyIndex, "HASH", columnNames(table, table.Key), true, true, true))
		for _, index := range table.Indexes {
			parts := make([]string, len(index.Columns))
			for i, part := range index.Columns {
				if parts[i] = table.Column(part.Column).Name; part.Descending {
					parts[i] += " DESC"
				}
			}
			kind, columns := strings.ToUpper(cmp.Or(string(index.Kind), "BTREE")), cmp.Or(index.Expression, strings.Join(parts, ", "))
			if index.From != "" {
				columns += " FROM " + index.From
			}
			rows = append(rows, row(table.Schema, table.Name, index.Name, kind, columns, false, index.Unique, !index.Building))
		}
	}
	return rows
}

func (s *Service) viewRows() (rows []schema.Row) {
	for _, view := range s.config.Placement.Catalog().Views() {
		rows = append(rows, row(view.Schema, view.Name, view.Query))
	}
	return rows
}

func (s *Service) nodeRows() (rows []schema.Row) {
	for _, member := range s.config.Placement.Map().Members {
		rows = append(rows, row(member.Id, member.Address, member.State.String(), member.Id == s.config.Placement.Self(), member.Voter, member.Durable))
	}
	return rows
}

func (s *Service) partitionRows() (rows []schema.Row) {
	partitions := s.config.Placement.Map().Partitions
	for number, placement := range partitions {
		arriving := slices.DeleteFunc(slices.Clone(placement.Target), placement.Holds)
		for _, member := range slices.Concat(placement.InSync, arriving) {
			rows = append(rows, row(number, member, member == placement.Primary, copyState(placement, member),
				number == len(partitions)-1, int64(placement.Epoch)))
		}
	}
	return rows
}

// copyState uses Ignite's words: a MOVING copy is being filled, and a RENTING one is on its way out.
func copyState(placement *messages.Placement, member string) string {
	switch {
	case placement.Lost():
		return "LOST"
	case !placement.Holds(member):
		return "MOVING"
	case !slices.Contains(placement.Target, member):
		return "RENTING"
	default:
		return "OWNING"
	}
}
