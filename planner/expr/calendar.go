package expr

// The calendar is the proleptic Gregorian one, with days counted from 1970-01-01. Package time gives the same answers,
// several times more slowly than a scan can afford.

const (
	daysIn400Years = 146097
	// daysBeforeEpoch counts from 1 March of year 0. Starting years in March puts the leap day last.
	daysBeforeEpoch = 719468
)

// civilFromDays splits a day of the years 1 to 9999, by the method of Neri and Schneider.
func civilFromDays(days int64) (year, month, day int64) {
	quarters := 4*uint32(days+daysBeforeEpoch) + 3
	century, ofCentury := quarters/daysIn400Years, quarters%daysIn400Years|3
	years, ofYear := 100*century+ofCentury/1461, ofCentury%1461/4
	months := 2141*ofYear + 197913
	nextYear := int64(oneIf(ofYear >= 306))
	return int64(years) + nextYear, int64(months>>16) - 12*nextYear, int64(months&0xffff/2141) + 1
}

// monthStart is the first day of a month, counted from January of year 0.
func monthStart(months int64) int64 {
	const monthsIn400Years = 4800
	era := floorDiv(months-2, monthsIn400Years)
	ofEra := uint32(months - 2 - era*monthsIn400Years)
	year, month := ofEra/12, ofEra%12
	return era*daysIn400Years + int64(365*year+year/4-year/100+(153*month+2)/5) - daysBeforeEpoch
}

// weekdayOf returns 0 for a Sunday and 6 for a Saturday.
func weekdayOf(days int64) int64 { return (days + daysBeforeEpoch + 3) % 7 }

// floorDiv divides by a positive number, rounding down rather than toward zero.
func floorDiv(a, b int64) int64 { return a/b - int64(oneIf(a%b < 0)) }

// oneIf compiles to a flag read, which lets a loop count or choose without a branch to mispredict.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
