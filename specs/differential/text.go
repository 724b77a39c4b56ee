package differential

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// Generated text carries both engines' spellings, and its parameters, between control characters.
const (
	forkOpen, forkElse, forkClose = '\x01', '\x02', '\x03'
	parameterMark                 = '\x04'
)

// fork is text that the engines spell differently. Forks nest.
func fork(troupe, sqlite string) string {
	return fmt.Sprintf("%c%s%c%s%c", forkOpen, troupe, forkElse, sqlite, forkClose)
}

// parameter is an integer that Troupe gets as an argument, and SQLite as a literal.
func parameter(n int) string {
	return fork(fmt.Sprintf("%c%d%c", parameterMark, n, parameterMark), fmt.Sprintf("(%d)", n))
}

// spell picks one side of every fork: the one that starts with forkOpen, or with forkElse.
func spell(text string, side rune) string {
	var spelt strings.Builder
	wanted := []bool{true}
	for _, r := range text {
		switch r {
		case forkOpen:
			wanted = append(wanted, wanted[len(wanted)-1] && side == r)
		case forkElse:
			wanted[len(wanted)-1] = wanted[len(wanted)-2] && side == r
		case forkClose:
			wanted = wanted[:len(wanted)-1]
		default:
			if wanted[len(wanted)-1] {
				spelt.WriteRune(r)
			}
		}
	}
	return spelt.String()
}

func forSQLite(text string) string { return spell(text, forkElse) }

func forTroupe(text string) (statement string, arguments []schema.Value) {
	parts := strings.Split(spell(text, forkOpen), string(parameterMark))
	for i := 1; i < len(parts); i += 2 {
		n, _ := strconv.ParseInt(parts[i], 10, 64) // It is what parameter wrote.
		parts[i], arguments = "?", append(arguments, schema.IntValue(n))
	}
	return strings.Join(parts, ""), arguments
}

func list(items []string) string { return strings.Join(items, ", ") }
