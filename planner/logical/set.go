package logical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
)

// ColumnSet is a set of column ids. The zero value is empty. Add changes its
// receiver's words, so use Union to extend a set that others hold.
type ColumnSet []uint64

const wordBits = 64

// SetOf returns the set of some columns.
func SetOf(columns ...*expr.Column) ColumnSet {
	var set ColumnSet
	set.Add(columns...)
	return set
}

// UsedBy returns the columns that some expressions read.
func UsedBy(expressions ...expr.Expr) ColumnSet {
	var set ColumnSet
	for _, e := range expressions {
		eachColumn(e, func(column *expr.Column) { set.Add(column) })
	}
	return set
}

// Add puts columns in the set.
func (s *ColumnSet) Add(columns ...*expr.Column) {
	for _, column := range columns {
		word := int(column.ID) / wordBits
		if word >= len(*s) {
			*s = append(*s, make([]uint64, word+1-len(*s))...)
		}
		(*s)[word] |= 1 << (column.ID % wordBits)
	}
}

// Has reports whether the set holds a column.
func (s ColumnSet) Has(id expr.ColumnID) bool {
	return s.word(int(id)/wordBits)&(1<<(id%wordBits)) != 0
}

// Empty reports whether the set holds nothing.
func (s ColumnSet) Empty() bool { return !s.Meets(s) }

// Meets reports whether two sets have a column in common.
func (s ColumnSet) Meets(other ColumnSet) bool {
	for i, word := range s {
		if word&other.word(i) != 0 {
			return true
		}
	}
	return false
}

// Within reports whether other holds all of the set.
func (s ColumnSet) Within(other ColumnSet) bool {
	for i, word := range s {
		if word&^other.word(i) != 0 {
			return false
		}
	}
	return true
}

// Union returns a new set with the columns of both.
func (s ColumnSet) Union(other ColumnSet) ColumnSet {
	union := make(ColumnSet, max(len(s), len(other)))
	for i := range union {
		union[i] = s.word(i) | other.word(i)
	}
	return union
}

// With returns a new set that also holds columns.
func (s ColumnSet) With(columns ...*expr.Column) ColumnSet {
	set := slices.Clone(s)
	set.Add(columns...)
	return set
}

// Select returns, once each and in order, those of columns that are in the set.
func (s ColumnSet) Select(columns []*expr.Column) []*expr.Column {
	var selected []*expr.Column
	var seen ColumnSet
	for _, column := range columns {
		if s.Has(column.ID) && !seen.Has(column.ID) {
			seen.Add(column)
			selected = append(selected, column)
		}
	}
	return selected
}

func (s ColumnSet) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// Unique returns columns without repeats.
func Unique(columns []*expr.Column) []*expr.Column {
	return SetOf(columns...).Select(columns)
}

// OutputSet returns the set of a node's output columns.
func OutputSet(n Node) ColumnSet {
	var set ColumnSet
	set.addOutput(n)
	return set
}

// addOutput spares a deep tree of joins the list that each Output would build.
func (s *ColumnSet) addOutput(n Node) {
	if join, ok := n.(*Join); ok && join.Kind <= FullJoin {
		s.addOutput(join.Left)
		s.addOutput(join.Right)
		return
	}
	s.Add(n.Output()...)
}
