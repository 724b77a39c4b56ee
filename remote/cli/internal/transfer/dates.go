package transfer

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-db/troupe/schema"
)

// The orders in which 01/02/2024 can be read.
const (
	dayFirst = iota
	monthFirst
)

var (
	// A date is three numbers or month names, perhaps followed by a time.
	dateSyntax  = regexp.MustCompile(`^(\d{1,4}|\pL{3,9})(?:st|nd|rd|th)?([-/.]) ?(\d\d?|\pL{3,9})[-/.] ?(\d{1,4})(?:,?[ T](.+))?$`)
	wordySyntax = regexp.MustCompile(`^(\d\d?|\pL{3,9})(?:st|nd|rd|th)?\.?( )(\d\d?|\pL{3,9})(?:st|nd|rd|th)?\.?,? (\d{4})(?:,? (.+))?$`)
	clockSyntax = regexp.MustCompile(`(?i)^(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)?[ \x{202f}]?([AP])M$`)
)

// readMoment reads a date, a time or both. A year needs its four digits.
func readMoment(text string, order int) (schema.Value, bool) {
	if value, ok := readISOMoment(text); ok {
		return value, true
	}
	if !strings.ContainsAny(text, "0123456789") || len(text) > 64 {
		return schema.Value{}, false
	}
	kind, standard := schema.Time, onClockOf24(text)
	parts := dateSyntax.FindStringSubmatch(text)
	if parts == nil {
		parts = wordySyntax.FindStringSubmatch(text)
	}
	if parts != nil {
		kind, standard = schema.Date, standardDate(parts[1], parts[2], parts[3], parts[4], order)
		if clock := onClockOf24(parts[5]); clock != "" {
			kind, standard = schema.Timestamp, standard+" "+clock
			if strings.ContainsAny(clock, "Z+-U") {
				kind = schema.TimestampTZ
			}
		}
	} else if strings.ContainsAny(text, "-/") {
		return schema.Value{}, false
	}
	value, err := schema.Convert(schema.StringValue(standard), schema.TypeOf(kind))
	return value, err == nil
}

// readISOMoment is the quick way for the two commonest spellings.
func readISOMoment(text string) (schema.Value, bool) {
	kind, form := schema.Date, time.DateOnly
	if len(text) == len(time.DateTime) {
		kind, form = schema.Timestamp, time.DateTime
	}
	if len(text) != len(form) || text[4] != '-' {
		return schema.Value{}, false
	}
	t, err := time.Parse(form, text)
	if err != nil {
		return schema.Value{}, false
	}
	value, err := schema.TimeValue(kind, t)
	return value, err == nil
}

func standardDate(first, separator, second, third string, order int) string {
	isWord := func(part string) bool { return part[0] > '9' }
	year, month, day := third, second, first
	switch {
	case len(first) == 4 && !isWord(first):
		year, day = first, third
	case isWord(first), order == monthFirst && separator != "." && !isWord(second): // nobody writes month.day.year
		month, day = first, second
	}
	for m := time.January; m <= time.December && isWord(month); m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), strings.ToLower(month)) {
			month = strconv.Itoa(int(m))
		}
	}
	return year + "-" + month + "-" + day
}

// onClockOf24 rewrites 2:30 PM as 14:30, and leaves any other text.
func onClockOf24(text string) string {
	parts := clockSyntax.FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	hour, _ := strconv.Atoi(parts[1])
	if hour < 1 || hour > 12 {
		return text
	}
	if hour %= 12; strings.EqualFold(parts[3], "P") {
		hour += 12
	}
	if parts[2] == "" {
		parts[2] = ":00"
	}
	return fmt.Sprint(hour, parts[2])
}
