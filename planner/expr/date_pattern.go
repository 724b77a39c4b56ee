package expr

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // Every node must know the same zones, whatever its machine has installed.

	"github.com/troupe-db/troupe/schema"
)

// datePattern is a pattern of Java's SimpleDateFormat, in English, with the zone in which it reads and writes.
type datePattern struct {
	fields []dateField
	zone   *time.Location
}

// dateField is a run of one pattern letter, or else literal text.
type dateField struct {
	letter  byte
	width   int
	literal string
}

const (
	numericLetters = "yMdDHkKhmsSu"
	patternLetters = numericLetters + "EazZX"
)

// datePattern compiles the arguments (_, pattern[, locale[, zone]]).
func (in *invocation) datePattern() (*datePattern, error) {
	if locale := in.textOr(2, ""); locale != "" && !strings.HasPrefix(strings.ToLower(locale), "en") {
		return nil, schema.Errorf(schema.CodeUnsupported, "the locale %q is not supported; only English is", locale)
	}
	return remembered(in, in.text(1), in.textOr(3, "UTC"), compileDatePattern)
}

func compileDatePattern(pattern, zone string) (*datePattern, error) {
	location, err := findZone(zone)
	if err != nil {
		return nil, err
	}
	compiled, quoted := &datePattern{zone: location}, false
	for rest := pattern; rest != ""; {
		c, field := rest[0], dateField{literal: rest[:1], width: 1}
		switch {
		case strings.HasPrefix(rest, "''"):
			field.width = 2
		case c == '\'':
			field.literal, quoted = "", !quoted
		case quoted || !isLetter(c):
		case strings.IndexByte(patternLetters, c) < 0:
			return nil, schema.Errorf(schema.CodeUnsupported, "the letter %q in the pattern %q is not supported", c, pattern)
		default:
			field = dateField{letter: c, width: len(rest) - len(strings.TrimLeft(rest, rest[:1]))}
		}
		compiled.fields, rest = append(compiled.fields, field), rest[field.width:]
	}
	if quoted {
		return nil, invalidArgument("the pattern %q has an unclosed quote", pattern)
	}
	return compiled, nil
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// findZone takes a zone's name, or an offset such as +05:30 or GMT-8.
func findZone(name string) (*time.Location, error) {
	offset := strings.TrimPrefix(strings.TrimPrefix(name, "GMT"), "UTC")
	if offset == "" || offset == "Z" {
		return time.UTC, nil
	}
	if len(offset) == 2 {
		offset = offset[:1] + "0" + offset[1:]
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if t, err := time.Parse(layout, offset); err == nil {
			_, seconds := t.Zone()
			return time.FixedZone("", seconds), nil
		}
	}
	if zone, err := time.LoadLocation(name); err == nil && zone != time.Local {
		return zone, nil
	}
	return nil, invalidArgument("there is no time zone %q", name)
}

func (f dateField) isNumeric() bool {
	return strings.IndexByte(numericLetters, f.letter) >= 0 && (f.letter != 'M' || f.width < 3)
}

func formatDateTime(in *invocation) (schema.Value, error) {
	pattern, err := in.datePattern()
	if err != nil {
		return schema.Value{}, err
	}
	var formatted []byte
	t := in.args[0].Time().In(pattern.zone)
	for _, field := range pattern.fields {
		switch {
		case field.letter == 0:
			formatted = append(formatted, field.literal...)
		case field.isNumeric():
			formatted = fmt.Appendf(formatted, "%0*d", field.width, field.number(t))
		default:
			formatted = t.AppendFormat(formatted, field.layout())
		}
	}
	return schema.BytesValue(schema.Varchar, formatted), nil
}

func (f dateField) number(t time.Time) int {
	switch f.letter {
	case 'y':
		if f.width == 2 {
			return t.Year() % 100
		}
		return t.Year()
	case 'M':
		return int(t.Month())
	case 'd':
		return t.Day()
	case 'D':
		return t.YearDay()
	case 'u':
		return (int(t.Weekday())+6)%7 + 1
	case 'H':
		return t.Hour()
	case 'k':
		return (t.Hour()+23)%24 + 1
	case 'K':
		return t.Hour() % 12
	case 'h':
		return (t.Hour()+11)%12 + 1
	case 'm':
		return t.Minute()
	case 's':
		return t.Second()
	default:
		return t.Nanosecond() / int(time.Millisecond)
	}
}

// textLayouts spells the fields that are not numbers for package time, by width. The last serves for any wider.
var textLayouts = map[byte][]string{
	'M': {"Jan", "Jan", "Jan", "January"},
	'E': {"Mon", "Mon", "Mon", "Monday"},
	'a': {"PM"},
	'z': {"MST"},
	'Z': {"-0700"},
	'X': {"Z07", "Z0700", "Z07:00"},
}

func (f dateField) layout() string {
	layouts := textLayouts[f.letter]
	return layouts[min(f.width, len(layouts))-1]
}
