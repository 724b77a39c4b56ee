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
	const longest = 64
	if len(text) > longest {
		return schema.Value{}, false
	}
	if value, ok := schema.ParseMoment(text); ok {
		return value, true
	}
	if standard, ok := standardDigits(text, order); ok {
		return schema.ParseMoment(standard)
	}
	if !strings.ContainsAny(text, "0123456789") {
		return schema.Value{}, false
	}
	parts := dateSyntax.FindStringSubmatch(text)
	if parts == nil {
		parts = wordySyntax.FindStringSubmatch(text)
	}
	if parts == nil {
		return schema.ParseMoment(onClockOf24(text))
	}
	return schema.ParseMoment(standardDate(parts[1], parts[2], parts[3], parts[4], order) + " " + onClockOf24(parts[5]))
}

// standardDigits is the quick way for the commonest of dateSyntax's forms, such as 3/4/2009 and 04.03.2009 10:30.
func standardDigits(text string, order int) (standard string, ok bool) {
	date, clock, _ := strings.Cut(text, " ")
	at := countDigits(date)
	if at == 0 || at > 2 || at == len(date) || strings.IndexByte("-/.", date[at]) < 0 {
		return "", false
	}
	separator := date[at : at+1]
	second, year, _ := strings.Cut(date[at+1:], separator)
	if second == "" || !isDigits(second) || len(year) != 4 || !isDigits(year) {
		return "", false
	}
	return standardDate(date[:at], separator, second, year, order) + " " + onClockOf24(clock), true
}

// beginsWithYear reports a date that reads the same in either order.
func beginsWithYear(text string) bool { return countDigits(text) == 4 }

// isInUTC reports that a time which has a zone has that one.
func isInUTC(text string) bool {
	rest := strings.TrimRight(text, "0:")
	return strings.IndexByte("+-ZC", rest[len(rest)-1]) >= 0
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
	if !strings.HasSuffix(text, "M") && !strings.HasSuffix(text, "m") {
		return text
	}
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
