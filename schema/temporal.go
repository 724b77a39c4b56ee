package schema

import "time"

// A DATE counts days from 1970-01-01, a TIME nanoseconds from midnight, and a
// TIMESTAMP microseconds from 1970, with the nanoseconds that remain kept apart:
// years 1 to 9999 in nanoseconds would not fit an int64.
const (
	MicrosPerDay = 24 * 60 * 60 * 1_000_000
	NanosPerDay  = MicrosPerDay * 1000

	firstDay = -719162 // 0001-01-01
	lastDay  = 2932896 // 9999-12-31
)

// TimestampValue makes a timestamp of either kind. nanos lies in 0..999.
func TimestampValue(kind Kind, micros int64, nanos int32) Value {
	return Value{kind: kind, number: micros, fine: nanos}
}

// TimeValue makes a value of a date or time kind from t. TimestampTZ takes t's
// instant; the others take the part that they hold of t's wall clock.
func TimeValue(kind Kind, t time.Time) (Value, error) {
	if kind != TimestampTZ {
		_, offset := t.Zone()
		t = t.Add(time.Duration(offset) * time.Second)
	}
	if year := t.UTC().Year(); kind != Time && (year < 1 || year > 9999) {
		return Value{}, Errorf(CodeOutOfRange, "the year %d is outside 1 to 9999", year)
	}
	return TimestampValue(Timestamp, t.UnixMicro(), int32(t.Nanosecond()%1000)).timestampPart(kind), nil
}

// timestampPart is the part of a timestamp that a date or time kind holds.
func (v Value) timestampPart(kind Kind) Value {
	day, micros := SplitMicros(v.micros())
	switch kind {
	case Date:
		return NumberValue(Date, day)
	case Time:
		return NumberValue(Time, micros*1000+int64(v.fine))
	default:
		return TimestampValue(kind, v.micros(), v.fine)
	}
}

// SplitMicros splits a timestamp into its day and the microseconds since that day began.
func SplitMicros(micros int64) (day, sinceMidnight int64) {
	day, sinceMidnight = micros/MicrosPerDay, micros%MicrosPerDay
	if sinceMidnight < 0 {
		return day - 1, sinceMidnight + MicrosPerDay
	}
	return day, sinceMidnight
}

// Nanos is a timestamp's nanoseconds past its microsecond.
func (v Value) Nanos() int32 { return v.fine }

// Time is a date or time value in UTC. A TIME falls on 1970-01-01.
func (v Value) Time() time.Time {
	if v.kind == Time {
		return time.Unix(0, v.number).UTC()
	}
	return time.UnixMicro(v.micros()).Add(time.Duration(v.fine)).UTC()
}

// HasDay reports DATE and both kinds of timestamp.
func (k Kind) HasDay() bool { return k == Date || k.IsTimestamp() }

func (v Value) micros() int64 {
	if v.kind == Date {
		return v.number * MicrosPerDay
	}
	return v.number
}
