package expr

import (
	"strings"
	"time"

	"github.com/troupe-db/troupe/schema"
)

// timeUnit is a unit of EXTRACT, DATEADD, DATEDIFF and DATE_TRUNC.
type timeUnit struct {
	// A unit lasts some months, or some days, or part of a day. One with no length can only be extracted.
	months, days int64
	part         time.Duration
	// firstDay is some day on which a unit of several days begins.
	firstDay int64
	// field is the unit's value on a day, for a unit of a day or more. A shorter one counts within its cycle.
	field func(day int64) int64
	cycle int64
}

const (
	aSunday = -4
	aMonday = -3
)

var (
	yearUnit  = &timeUnit{months: 12, field: yearOf}
	epochUnit = &timeUnit{part: time.Second}

	timeUnits = unitsByName(map[string]*timeUnit{
		"YEAR YY YYYY":                   yearUnit,
		"ISO_YEAR ISOYEAR":               {field: func(day int64) int64 { year, _ := midnight(day).ISOWeek(); return int64(year) }},
		"QUARTER":                        {months: 3, field: func(day int64) int64 { return (monthOf(day) + 2) / 3 }},
		"MONTH MM":                       {months: 1, field: monthOf},
		"WEEK WW":                        {days: 7, firstDay: aSunday, field: weekOf},
		"ISO_WEEK":                       {days: 7, firstDay: aMonday, field: isoWeekOf},
		"DAY DD DAY_OF_MONTH DAYOFMONTH": {days: 1, field: func(day int64) int64 { _, _, d := civilFromDays(day); return d }},
		"DAY_OF_YEAR DAYOFYEAR DOY":      {days: 1, field: dayOfYear},
		"DAY_OF_WEEK DAYOFWEEK DOW":      {days: 1, field: func(day int64) int64 { return weekdayOf(day) + 1 }},
		"ISO_DAY_OF_WEEK ISODOW":         {days: 1, field: func(day int64) int64 { return (weekdayOf(day)+6)%7 + 1 }},
		"HOUR HH":                        {part: time.Hour, cycle: 24},
		"MINUTE MI":                      {part: time.Minute, cycle: 60},
		"SECOND SS":                      {part: time.Second, cycle: 60},
		"MILLISECOND MS":                 {part: time.Millisecond, cycle: 1e3},
		"MICROSECOND MCS":                {part: time.Microsecond, cycle: 1e6},
		"NANOSECOND NS":                  {part: time.Nanosecond, cycle: 1e9},
		"EPOCH":                          epochUnit,
	})
)

func unitsByName(units map[string]*timeUnit) map[string]*timeUnit {
	byName := map[string]*timeUnit{}
	for names, unit := range units {
		for name := range strings.FieldsSeq(names) {
			byName[name] = unit
		}
	}
	return byName
}

// unit takes the name of a unit. It must be a literal, since the type of a call may depend on it.
func unit(arg Expr) (Expr, error) {
	literal, ok := arg.(*Literal)
	if !ok {
		return nil, schema.Errorf(schema.CodeUnsupported, "a unit of time must be written out, as in 'DAY'")
	}
	name := strings.TrimPrefix(strings.ToUpper(literal.Value.String()), "SQL_TSI_")
	if timeUnits[name] == nil {
		return nil, schema.Errorf(schema.CodeUnsupported, "the unit of time %s is not supported", literal)
	}
	return Constant(schema.StringValue(name)), nil
}

// unitOf is the unit that a call names in its first argument.
func unitOf(args []Expr) *timeUnit { return timeUnits[args[0].(*Literal).Value.Text()] }

func midnight(day int64) time.Time { return time.UnixMicro(day * schema.MicrosPerDay).UTC() }

func yearOf(day int64) int64 {
	year, _, _ := civilFromDays(day)
	return year
}

func monthOf(day int64) int64 {
	_, month, _ := civilFromDays(day)
	return month
}

func dayOfYear(day int64) int64 { return day - monthStart(12*yearOf(day)) + 1 }

// weekOf counts weeks that begin on Sunday. The one that holds 1 January is the first.
func weekOf(day int64) int64 { return (dayOfYear(day+6-weekdayOf(day))-1)/7 + 1 }

func isoWeekOf(day int64) int64 {
	_, week := midnight(day).ISOWeek()
	return int64(week)
}

// splitMoment is the day of a date, time or timestamp, and the nanoseconds since that day began.
func splitMoment(v schema.Value) (day, nanos int64) {
	switch v.Kind() {
	case schema.Date:
		return v.Int(), 0
	case schema.Time:
		return 0, v.Int()
	default:
		day, micros := schema.SplitMicros(v.Int())
		return day, micros*1000 + int64(v.Nanos())
	}
}

// joinMoment undoes splitMoment, and reports whether the kind can hold the result.
func joinMoment(kind schema.Kind, day, nanos int64) (v schema.Value, fits bool) {
	firstDay, lastDay := schema.Date.Range()
	fits = firstDay <= day && day <= lastDay
	switch kind {
	case schema.Date:
		return schema.NumberValue(kind, day), fits
	case schema.Time:
		return schema.NumberValue(kind, nanos), true
	default:
		return schema.TimestampValue(kind, day*schema.MicrosPerDay+nanos/1000, int32(nanos%1000)), fits
	}
}

func (u *timeUnit) extract(day, nanos int64) int64 {
	if u.field != nil {
		return u.field(day)
	}
	return nanos / int64(u.part) % u.cycle
}

func (u *timeUnit) perDay() int64 { return schema.NanosPerDay / int64(u.part) }

// ordinal numbers the months, weeks or days of the calendar, and is that of the one that holds a day.
func (u *timeUnit) ordinal(day int64) int64 {
	switch {
	case u.days == 1:
		return day
	case u.months == 0:
		return floorDiv(day-u.firstDay, u.days)
	}
	year, month, _ := civilFromDays(day)
	return (12*year + month - 1) / u.months
}

// boundaries counts the starts of the unit that are crossed from one moment to another.
func (u *timeUnit) boundaries(from, to schema.Value) (count int64, fits bool) {
	fromDay, fromNanos := splitMoment(from)
	toDay, toNanos := splitMoment(to)
	if u.part == 0 {
		return u.ordinal(toDay) - u.ordinal(fromDay), true
	}
	whole, wholeFits := multiplyIntegers(toDay-fromDay, u.perDay())
	count, fits = addIntegers(whole, toNanos/int64(u.part)-fromNanos/int64(u.part))
	return count, fits && wholeFits
}

// add keeps the day of the month, or takes the last of a month that is too short.
func (u *timeUnit) add(day, nanos, count int64) (newDay, newNanos int64) {
	if u.part != 0 {
		nanos += count % u.perDay() * int64(u.part)
		carry := floorDiv(nanos, schema.NanosPerDay)
		return day + count/u.perDay() + carry, nanos - carry*schema.NanosPerDay
	}
	const beyondCalendar = 1 << 22 // So many days or months leave the calendar, and yet overflow nothing.
	count = min(max(count, -beyondCalendar), beyondCalendar)
	if u.months == 0 {
		return day + count*u.days, nanos
	}
	year, month, dayOfMonth := civilFromDays(day)
	months := 12*year + month - 1 + count*u.months
	return min(monthStart(months)+dayOfMonth, monthStart(months+1)) - 1, nanos
}

// truncate goes back to the start of the unit.
func (u *timeUnit) truncate(day, nanos int64) (newDay, newNanos int64) {
	switch {
	case u.part != 0:
		return day, nanos - nanos%int64(u.part)
	case u.months != 0:
		return monthStart(u.ordinal(day) * u.months), 0
	default:
		return u.firstDay + u.ordinal(day)*u.days, 0
	}
}
