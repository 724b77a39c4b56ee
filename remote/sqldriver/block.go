package sqldriver

import (
	"database/sql/driver"
	"reflect"
	"time"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// database/sql takes each value in an interface, and allocating those one by one would be the larger part
// of reading a row. So a column is converted a block of rows at a time, into values that share one array.
// A value that the caller keeps holds on to its block, which is why blocks are small.
const (
	blockRows = 64
	// longestSharedText is the most bytes of one text that shares its memory with its neighbours.
	longestSharedText = 64
)

// block is some rows of one column, from first on.
type block struct {
	column *schema.Vector
	first  int
	// scratch is memory in which to join texts.
	scratch *[]byte
}

// convert stores what client.DriverValue gives for each of a whole block's rows.
func (b block) convert(into *[blockRows]driver.Value) {
	switch kind := b.column.Type.Kind; {
	case kind.IsInteger():
		share([blockRows]int64(b.column.Ints[b.first:]), into)
	case kind.IsFloat():
		share([blockRows]float64(b.column.Floats[b.first:]), into)
	case kind.HasDay():
		share(b.times(), into)
	case kind == schema.Decimal || kind == schema.Time || kind == schema.UUID || kind == schema.Varchar && b.isShort():
		share(b.texts(), into)
	default:
		for i := range into {
			into[i] = client.DriverValue(b.column.Value(b.first + i))
		}
	}
	for i := 0; b.column.HasNulls() && i < blockRows; i++ {
		if b.column.IsNull(b.first + i) {
			into[i] = nil
		}
	}
}

// share allocates once: an array in an interface cannot change, so reflect does not copy its elements.
func share[T any](values [blockRows]T, into *[blockRows]driver.Value) {
	array := reflect.ValueOf(values)
	for i := range into {
		into[i] = array.Index(i).Interface()
	}
}

func (b block) times() (times [blockRows]time.Time) {
	for i := range times {
		times[i] = b.column.Value(b.first + i).Time()
	}
	return times
}

func (b block) isShort() bool {
	for i := range blockRows {
		if b.column.Span(b.first+i).Len > longestSharedText {
			return false
		}
	}
	return true
}

func (b block) texts() (texts [blockRows]string) {
	var ends [blockRows]int
	joined := (*b.scratch)[:0]
	for i := range ends {
		joined = b.column.Value(b.first + i).AppendString(joined)
		ends[i] = len(joined)
	}
	*b.scratch = joined
	all, start := string(joined), 0
	for i, end := range ends {
		texts[i], start = all[start:end], end
	}
	return texts
}
