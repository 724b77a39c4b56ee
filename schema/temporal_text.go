package schema

import (
	"bytes"
	"strconv"
	"strings"
	"time"
)

// Dates and times are written and read here by hand, since whole tables of them pass through
// text, and a layout or a regular expression takes five to twenty times as long.

// appendMoment appends a value of a date or time kind, as ISO 8601 with a space for its T.
func (v Value) appendMoment(dst []byte) []byte {
	t := v.Time()
	if v.kind != Time {
		year, month, day := t.Date()
		dst = appendPair(appendPair(dst, year/100), year%100)
		dst = appendPair(append(appendPair(append(dst, '-'), int(month)), '-'), day)
		if v.kind == Date {
			return dst
		}
		dst = append(dst, ' ')
	}
	hour, minute, second := t.Clock()
	dst = appendPair(append(appendPair(append(appendPair(dst, hour), ':'), minute), ':'), second)
	if nanos := t.Nanosecond(); nanos != 0 {
		point := len(dst)
		dst = strconv.AppendInt(dst, int64(nanos)+1e9, 10) // The leading 1 keeps the zeros after it.
		dst[point] = '.'
		dst = bytes.TrimRight(dst, "0")
	}
	if v.kind == TimestampTZ {
		dst = append(dst, "+00:00"...)
	}
	return dst
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// ParseMoment reads a DATE, a TIME, a TIMESTAMP, or a TIMESTAMP WITH TIME ZONE if the text has an offset.
// Only the year-first order is read, since no other is free of doubt.
func ParseMoment(text string) (Value, bool) {
	r := momentReader{rest: text}
	kind, t := Time, time.Unix(0, 0).UTC()
	if len(text) > 4 && (text[4] == '-' || text[4] == '/') {
		kind, t = Date, r.date()
		r.require(r.rest == "" || r.skip(" T"))
	}
	if kind == Date && r.rest != "" {
		kind = Timestamp
	}
	if kind != Date {
		t = t.Add(r.clock())
		r.skip(" ")
	}
	if kind == Timestamp && r.rest != "" {
		kind, t = TimestampTZ, t.Add(-r.offset())
	}
	if r.failed || r.rest != "" {
		return Value{}, false
	}
	moment, err := TimeValue(kind, t)
	return moment, err == nil
}

// momentReader goes on after a failure, so that its caller need look only once.
type momentReader struct {
	rest   string
	failed bool
}

func (r *momentReader) date() time.Time {
	year := r.number(4, 4)
	r.require(r.skip("-/"))
	month := time.Month(r.number(1, 2))
	r.require(r.skip("-/"))
	t := time.Date(year, month, r.number(1, 2), 0, 0, 0, 0, time.UTC)
	r.require(t.Month() == month) // A day that the month lacks falls in another.
	return t
}

func (r *momentReader) clock() time.Duration {
	hour := r.number(1, 2)
	r.require(r.skip(":"))
	minute, second, nanos := r.number(2, 2), 0, int64(0)
	if r.skip(":") {
		if second = r.number(2, 2); r.skip(".") {
			before := len(r.rest)
			nanos = int64(r.number(1, 9))
			nanos *= PowersOfTen[9-(before-len(r.rest))]
		}
	}
	r.require(hour < 24 && minute < 60 && second < 60)
	return time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(nanos)
}

func (r *momentReader) offset() time.Duration {
	if r.rest == "Z" || r.rest == "UTC" {
		r.rest = ""
		return 0
	}
	unit := time.Minute
	if r.skip("-") {
		unit = -unit
	} else {
		r.require(r.skip("+"))
	}
	minutes := 60 * r.number(2, 2)
	if r.skip(":"); r.rest != "" {
		minutes += r.number(2, 2)
	}
	return time.Duration(minutes) * unit
}

// number reads between least and most digits.
func (r *momentReader) number(least, most int) (n int) {
	digits := 0
	for ; digits < min(most, len(r.rest)) && '0' <= r.rest[digits] && r.rest[digits] <= '9'; digits++ {
		n = 10*n + int(r.rest[digits]-'0')
	}
	r.rest = r.rest[digits:]
	r.require(digits >= least)
	return n
}

// skip passes one character, if it is one of those given.
func (r *momentReader) skip(oneOf string) bool {
	found := r.rest != "" && strings.IndexByte(oneOf, r.rest[0]) >= 0
	if found {
		r.rest = r.rest[1:]
	}
	return found
}

func (r *momentReader) require(holds bool) { r.failed = r.failed || !holds }
