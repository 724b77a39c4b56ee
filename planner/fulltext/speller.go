package fulltext

import (
	"slices"
	"unicode/utf8"
)

// speller counts the edits from one word to others: insertions, deletions, substitutions, and swaps of neighbours.
type speller struct {
	word []rune
	most int
}

// edits is more than most for any word that is too far.
func (s speller) edits(word string) int {
	if gap := utf8.RuneCountInString(word) - len(s.word); gap > s.most || -gap > s.most {
		return s.most + 1
	}
	other := make([]rune, 0, 16) // On the stack, for most words.
	for _, r := range word {
		other = append(other, r)
	}
	return distance(s.word, other, s.most)
}

// distance tries each kind of edit at the first difference, which is quick since the budget is at most two.
func distance(a, b []rune, budget int) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case len(a) == 0 || len(b) == 0:
		return len(a) + len(b)
	case budget == 0:
		return 1
	case budget == 1 && len(a) > 2 && len(b) > 2 && a[len(a)-1] != b[len(b)-1]:
		return 2 // One edit cannot mend both ends.
	}
	rest := min(distance(a[1:], b[1:], budget-1), distance(a[1:], b, budget-1), distance(a, b[1:], budget-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		rest = min(rest, distance(a[2:], b[2:], budget-1))
	}
	return 1 + rest
}

// after returns a string above a word, with no word in between that is near enough. It finds the
// longest start of the word that some near word has, and changes the character that follows.
func (s speller) after(word string) string {
	var letterRoom [16]rune
	var tableRoom [256]int
	letters, table := letterRoom[:0], tableRoom[:0]
	for edits := range len(s.word) + 1 {
		table = append(table, edits)
	}
	end := -1
	for offset, r := range word {
		letters = append(letters, r)
		if table = s.extend(table, letters); !s.isHopeful(table) {
			end = offset + utf8.RuneLen(r)
			break
		}
	}
	if end < 0 {
		return justAfter(word)
	}
	for ; len(letters) > 0; letters = letters[:len(letters)-1] {
		table = table[:len(table)-len(s.word)-1]
		start := end - utf8.RuneLen(letters[len(letters)-1])
		if slices.Min(s.lastRow(table)) < s.most { // There is an edit to spare, so any later character will do.
			return word[:end] + afterAll
		}
		if r, found := s.nextLetter(table, letters); found {
			return word[:start] + string(r)
		}
		end = start
	}
	return afterAll
}

// nextLetter finds the least character above the last of letters that can take its place. The table is that of those before it.
func (s speller) nextLetter(table []int, letters []rune) (next rune, found bool) {
	last := len(letters) - 1
	tried := letters[last]
	for _, r := range s.word {
		if letters[last] = r; r > tried && (!found || r < next) && s.isHopeful(s.extend(table, letters)) {
			next, found = r, true
		}
	}
	return next, found
}

// extend adds the row for the last of letters to a table that has one for none of them and for each of the others.
// A row counts the edits from those letters to each start of the speller's word.
func (s speller) extend(table []int, letters []rune) []int {
	width, last := len(s.word)+1, len(letters)-1
	table = append(table, len(letters))
	for i, r := range s.word {
		at := len(table)
		edits := min(table[at-1], table[at-width], table[at-width-1]) + 1
		if r == letters[last] {
			edits = table[at-width-1]
		} else if i > 0 && last > 0 && r == letters[last-1] && s.word[i-1] == letters[last] {
			edits = min(edits, table[at-2*width-2]+1)
		}
		table = append(table, edits)
	}
	return table
}

func (s speller) lastRow(table []int) []int { return table[len(table)-len(s.word)-1:] }

// isHopeful reports that some word which starts with a table's letters is near enough.
func (s speller) isHopeful(table []int) bool { return slices.Min(s.lastRow(table)) <= s.most }
