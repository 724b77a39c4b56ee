package schema

import "slices"

// EditAdding is the edit that adds another cluster's tables and views under new ids.
// Hidden tables, and indexes that were still being built, are left out.
func (c *Catalog) EditAdding(other *Catalog) *Edit {
	edit := &Edit{Base: c.Version}
	// Moving all ids by the same amount keeps what views refer to.
	moved := func(id TableID) TableID { return c.LastID + id }
	for _, table := range other.Tables() {
		if table.Owner == 0 {
			added := table.Clone()
			added.ID = moved(table.ID)
			added.Indexes = slices.DeleteFunc(added.Indexes, func(index Index) bool { return index.Building })
			for i := range added.Indexes {
				added.Indexes[i].Claims = 0
			}
			edit.Tables = append(edit.Tables, added)
		}
	}
	for _, view := range other.Views() {
		added := *view
		added.ID, added.Uses = moved(view.ID), nil
		for _, used := range view.Uses {
			added.Uses = append(added.Uses, moved(used))
		}
		edit.Views = append(edit.Views, &added)
	}
	return edit
}
