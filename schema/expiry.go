package schema

import (
	"math"
	"time"
)

const (
	// ExpiryName is the name of the hidden column that holds each row's deadline, as a Version.
	ExpiryName = "_expires"
	// Never is the deadline of a row that does not expire.
	Never Version = math.MaxInt64
)

// AllowExpiry gives the table its column of deadlines, unless it has one.
func (t *Table) AllowExpiry() {
	if t.Expiry == 0 {
		t.Expiry = t.AddColumn(Column{Name: ExpiryName, Type: TypeOf(BigInt), Hidden: true, Fill: AppendValue(nil, IntValue(int64(Never)))})
	}
}

// Deadline is the first version at which a row is gone. It needs Prepare.
func (t *Table) Deadline(row Row) Version {
	if t.Expiry == 0 {
		return Never
	}
	return Version(row[t.Position(t.Expiry)].Int())
}

// DeadlineAfter is the deadline of a row that is written now, to live so long; 0 is for ever.
func DeadlineAfter(now Version, ttl time.Duration) Version {
	if ttl <= 0 {
		return Never
	}
	return min(now+Version(ttl), Never)
}

// ValueColumns counts the columns that are neither part of the key nor the deadline.
func (t *Table) ValueColumns() int {
	if t.Expiry != 0 {
		return len(t.Columns) - len(t.Key) - 1
	}
	return len(t.Columns) - len(t.Key)
}

func (t *Table) prepareLifetime() error {
	if t.TTL > 0 {
		t.AllowExpiry()
	}
	switch deadline := t.Column(t.Expiry); {
	case t.TTL < 0 || t.MaxEntries < 0:
		return Errorf(CodeBadDefinition, "neither a time to live nor a bound on entries can be negative")
	case t.Expiry != 0 && (deadline == nil || deadline.Type.Kind != BigInt || t.IsKey(t.Expiry)):
		return Errorf(CodeBadDefinition, "deadlines need a BIGINT column outside the key")
	}
	for i := range t.Indexes {
		if index := &t.Indexes[i]; t.MaxEntries > 0 && t.NeedsClaims(index) {
			return Errorf(CodeUnsupported, "partitions evict on their own, so unique index %s must include the affinity key", index.Name)
		}
	}
	return nil
}
