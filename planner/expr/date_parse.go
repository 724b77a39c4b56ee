package expr

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-db/troupe/schema"
)

func parseDateTime(in *invocation) (schema.Value, error) {
	pattern, err := in.datePattern()
	if err != nil {
		return schema.Value{}, err
	}
	if t, ok := pattern.parse(in.text(0)); ok {
		return schema.TimeValue(schema.Timestamp, t.UTC())
	}
	return schema.Value{}, schema.Errorf(schema.CodeBadValue,
		"%s is not a valid time in the pattern %s", in.args[0].Literal(), in.args[1].Literal())
}

// dateReader gathers the fields of a text. Unlike Java's, it refuses 30 February and text that is left over.
type dateReader struct {
	rest    string
	numbers map[byte]int // By pattern letter.
	zone    *time.Location
}

func (p *datePattern) parse(s string) (time.Time, bool) {
	r := dateReader{rest: strings.TrimSpace(s), numbers: map[byte]int{'y': 1970, 'M': 1, 'd': 1}, zone: p.zone}
	for i, field := range p.fields {
		if !r.read(field, i+1 < len(p.fields) && p.fields[i+1].isNumeric()) {
			return time.Time{}, false
		}
	}
	t, valid := r.time()
	return t, valid && r.rest == ""
}

func (r *dateReader) read(f dateField, numberFollows bool) (ok bool) {
	switch {
	case f.letter == 0:
		r.rest, ok = strings.CutPrefix(r.rest, f.literal)
		return ok
	case f.isNumeric():
		return r.readNumber(f, numberFollows)
	case f.letter == 'M':
		return r.readName('M', 1, 12, func(i int) string { return time.Month(i).String() })
	case f.letter == 'E':
		return r.readName('E', 0, 6, func(i int) string { return time.Weekday(i).String() })
	case f.letter == 'a':
		return r.readName('a', 0, 1, func(i int) string { return [...]string{"AM", "PM"}[i] })
	default:
		return r.readZone()
	}
}

// readNumber heeds the field's width only where another number follows at once.
func (r *dateReader) readNumber(f dateField, numberFollows bool) bool {
	const firstShortYear = 1969 // A year of two digits lies in the hundred from this one, as in POSIX.
	r.rest = strings.TrimLeft(r.rest, " ")
	digits := len(r.rest) - len(strings.TrimLeft(r.rest, "0123456789"))
	if numberFollows {
		digits = min(digits, f.width)
	}
	parsed, err := strconv.ParseInt(r.rest[:digits], 10, 16)
	n := int(parsed)
	if f.letter == 'y' && f.width <= 2 && digits == 2 {
		n = firstShortYear + (n+100-firstShortYear%100)%100
	}
	r.numbers[f.letter], r.rest = n, r.rest[digits:]
	return err == nil
}

// readName takes a name or its first three letters, in any case.
func (r *dateReader) readName(letter byte, from, to int, nameOf func(int) string) bool {
	for i := from; i <= to; i++ {
		name := nameOf(i)
		for _, size := range []int{len(name), min(3, len(name))} {
			if size <= len(r.rest) && strings.EqualFold(r.rest[:size], name[:size]) {
				r.numbers[letter], r.rest = i, r.rest[size:]
				return true
			}
		}
	}
	return false
}

var zoneSyntax = regexp.MustCompile(`^[A-Za-z_/]*(?:[+-]\d\d?(?::?\d\d)?)?`)

func (r *dateReader) readZone() bool {
	name := zoneSyntax.FindString(r.rest)
	zone, err := findZone(name)
	r.zone, r.rest = zone, r.rest[len(name):]
	return err == nil && name != ""
}

func (r *dateReader) time() (t time.Time, valid bool) {
	n := r.numbers
	for letter, most := range map[byte]int{'H': 23, 'k': 24, 'K': 11, 'h': 12, 'm': 59, 's': 59, 'S': 999} {
		if n[letter] > most {
			return t, false
		}
	}
	hour := max(n['H'], n['k']%24, n['K']+n['h']%12+12*n['a'])
	day := time.Date(n['y'], time.Month(n['M']), n['d'], 0, 0, 0, 0, time.UTC)
	valid = int(day.Month()) == n['M'] && day.Day() == n['d']
	if ofYear, given := n['D']; given {
		day = time.Date(n['y'], time.January, ofYear, 0, 0, 0, 0, time.UTC)
	}
	t = time.Date(day.Year(), day.Month(), day.Day(), hour, n['m'], n['s'], n['S']*int(time.Millisecond), r.zone)
	return t, valid && day.Year() == n['y']
}
