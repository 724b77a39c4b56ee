package transfer

import (
	"fmt"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// ballot counts which of two spellings a column's values fit.
type ballot struct {
	// only counts the values that fit just one, and neither those that fit none.
	only    [2]int
	neither int
	// misfitLine is the line of the last value that fits none.
	misfitLine int
	// doubt is the first value that fits both, with different meanings.
	doubt     string
	doubtLine int
	// widest has, for each spelling, the kind that holds all the values that fit it.
	widest [2]schema.Kind
}

// count returns what the text is under each spelling, or NULL where it does not fit.
func (b *ballot) count(text string, line int, read func(string, int) (schema.Value, bool), readAlike bool) [2]schema.Value {
	first, firstFits := read(text, 0)
	second, secondFits := first, firstFits
	if !readAlike {
		second, secondFits = read(text, 1)
	}
	switch {
	case !firstFits && !secondFits:
		b.neither, b.misfitLine = b.neither+1, line
	case !secondFits:
		b.only[0]++
	case !firstFits:
		b.only[1]++
	case b.doubt == "" && !schema.Equal(first, second):
		b.doubt, b.doubtLine = strings.Clone(text), line
	}
	b.widest[0], b.widest[1] = widen(b.widest[0], first.Kind()), widen(b.widest[1], second.Kind())
	return [2]schema.Value{first, second}
}

// winner is the spelling that more values need, and whether any value tells.
func (b *ballot) winner() (spelling int, clear bool) {
	if b.only[1] > b.only[0] {
		return 1, true
	}
	return 0, b.only[0] > b.only[1]
}

// isDecided reports a lead so long that values of the other spelling can only be mistakes.
func (b *ballot) isDecided() bool {
	const safeLead = 10_000
	return max(b.only[0], b.only[1])-min(b.only[0], b.only[1]) >= safeLead
}

func (b *ballot) unanimous() bool { return b.neither == 0 && min(b.only[0], b.only[1]) == 0 }

// choice is one way in which a file's spelling may be in doubt.
type choice struct {
	flag     string
	names    [2]string
	ballot   func(*field) *ballot
	spelling func(*field) *int
}

var (
	decimalChoice = choice{"--decimal", [2]string{"point", "comma"}, func(f *field) *ballot { return &f.numbers }, func(f *field) *int { return &f.decimalMark }}
	dateChoice    = choice{"--date-order", [2]string{"dmy", "mdy"}, func(f *field) *ballot { return &f.moments }, func(f *field) *int { return &f.orderOfDate }}
)

// settle picks each field's spelling: the one asked for, or that its own values show, or that all the other fields' show.
// A value that could still mean two things is refused, unless it fits the presumption.
func (c choice) settle(fields []*field, asked string, presumed func(doubt string) bool) error {
	if asked != "" && asked != c.names[0] && asked != c.names[1] {
		return fmt.Errorf("%s is %s or %s, not %q", c.flag, c.names[0], c.names[1], asked)
	}
	var others ballot
	for _, f := range fields {
		if spelling, clear := c.ballot(f).winner(); clear {
			others.only[spelling]++
		}
	}
	for _, f := range fields {
		votes := c.ballot(f)
		spelling, clear := votes.winner()
		if !clear && others.unanimous() {
			spelling, clear = others.winner()
		}
		switch {
		case asked != "":
			spelling = map[string]int{c.names[1]: 1}[asked]
		case !clear && votes.doubt != "" && !presumed(votes.doubt):
			return fmt.Errorf("line %d, column %s: %q is ambiguous; say %s %s or %s %s", votes.doubtLine, f.name, votes.doubt, c.flag, c.names[0], c.flag, c.names[1])
		}
		*c.spelling(f) = spelling
	}
	return nil
}
