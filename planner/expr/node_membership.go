package expr

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// maxScannedItems is the longest IN list that is searched rather than hashed.
const maxScannedItems = 8

// membershipNode is IN with constant items, which it gathers into a set once a run.
type membershipNode struct {
	call    *Call
	subject node
	binding uint64

	items   []schema.Value // Sorted, and without NULL.
	hasNull bool
	texts   itemSet[string]
	// numbers holds the items as a vector of scale numbersScale would. That is AnyScale until they are needed.
	numbers      itemSet[int64]
	numbersScale int32
	sieve        *numberSieve

	values          *schema.Vector
	present, chosen []int32
	out             schema.Vector
}

// numberSieve rules out most numbers that are not in a set, at a fraction of a map's cost.
type numberSieve [1 << sieveBits]bool

const sieveBits = 12

func sievePlace(n int64) uint64 { return uint64(n) * 0x9e3779b97f4a7c15 >> (64 - sieveBits) }

func (n *membershipNode) bind(f *frame) (err error) {
	n.items = schema.Sized(n.items, len(n.call.Args)-1)
	for i, item := range n.call.Args[1:] {
		if n.items[i], err = Evaluate(item, f.env); err != nil {
			return err
		}
	}
	if n.call.Op == OpInList {
		if n.items, err = ListItems(n.items[0], n.call.Args[0].Type()); err != nil {
			return err
		}
	}
	n.hasNull = slices.ContainsFunc(n.items, schema.Value.IsNull)
	n.items = slices.DeleteFunc(n.items, schema.Value.IsNull)
	slices.SortFunc(n.items, schema.Compare)
	n.texts.fill(n.items, func(item schema.Value) (string, bool) { return item.Text(), item.Kind().IsBytes() })
	n.binding, n.numbersScale = f.binding, schema.AnyScale
	return nil
}

func (n *membershipNode) choose(f *frame, rows []int32) (_ []int32, err error) {
	if n.binding != f.binding {
		if err := n.bind(f); err != nil {
			return nil, err
		}
	}
	if n.values, err = n.subject.eval(f, rows); err != nil {
		return nil, err
	}
	n.chosen = schema.Sized(n.chosen, len(rows))
	v, rows := n.values, withoutNulls(&n.present, rows, n.values.Nulls)
	switch {
	case v.Type.Kind.IsBytes():
		return keepTexts(v, rows, n.chosen, func(text []byte) bool {
			return n.texts.has(schema.BytesValue(schema.Varchar, text).Text())
		}), nil
	case v.IsPlainInts() && n.useNumbers(v):
		return n.keepNumbers(v.Ints, rows), nil
	default:
		return keepIf(rows, n.chosen, func(row int32) bool {
			_, found := slices.BinarySearchFunc(n.items, v.Value(int(row)), schema.Compare)
			return found
		}), nil
	}
}

// useNumbers readies the set of numbers for v, unless some item is held in another way than v's rows are.
func (n *membershipNode) useNumbers(v *schema.Vector) bool {
	if n.numbersScale == v.Scale {
		return true
	}
	if !every(n.items, func(item schema.Value) bool {
		return item.Kind().IsExact() && v.Type.Kind.IsExact() || sameFamily(item.Kind(), v.Type.Kind)
	}) {
		return false
	}
	n.numbers.fill(n.items, func(item schema.Value) (int64, bool) { return heldAs(item, v) })
	if n.numbersScale = v.Scale; n.numbers.hashed != nil {
		n.sieve = new(numberSieve)
		for _, number := range n.numbers.listed {
			n.sieve[sievePlace(number)] = true
		}
	}
	return true
}

func (n *membershipNode) keepNumbers(values []int64, rows []int32) []int32 {
	if n.numbers.hashed != nil {
		sieve := n.sieve
		rows = keepIf(rows, n.chosen, func(row int32) bool { return sieve[sievePlace(values[row])] })
		return keepIf(rows, n.chosen, func(row int32) bool { return n.numbers.hashed[values[row]] })
	}
	items := n.numbers.listed
	return keepIf(rows, n.chosen, func(row int32) bool {
		found, value := 0, values[row]
		for _, item := range items {
			found |= oneIf(item == value)
		}
		return found != 0
	})
}

func (n *membershipNode) eval(f *frame, rows []int32) (*schema.Vector, error) {
	matching, err := n.choose(f, rows)
	if err != nil {
		return nil, err
	}
	var nulls []bool
	if len(n.items) > 0 || n.hasNull { // Nothing is in an empty list, not even NULL.
		nulls = n.values.Nulls
	}
	setTruths(&n.out, f.batch.Len, matching, nulls)
	if n.hasNull {
		for _, row := range rows {
			if n.out.Ints[row] == 0 {
				n.out.SetNull(int(row))
			}
		}
	}
	return &n.out, nil
}

// itemSet is a short list, or a hash table in place of a long one.
type itemSet[T comparable] struct {
	listed []T
	hashed map[T]bool
}

// fill replaces the set's members by the keys of those items that have one.
func (s *itemSet[T]) fill(items []schema.Value, key func(schema.Value) (T, bool)) {
	s.listed, s.hashed = s.listed[:0], nil
	for _, item := range items {
		if k, ok := key(item); ok {
			s.listed = append(s.listed, k)
		}
	}
	if len(s.listed) > maxScannedItems {
		s.hashed = make(map[T]bool, len(s.listed))
		for _, k := range s.listed {
			s.hashed[k] = true
		}
	}
}

func (s *itemSet[T]) has(key T) bool {
	if s.hashed != nil {
		return s.hashed[key]
	}
	return slices.Contains(s.listed, key)
}
