package transfer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var totalLabel = regexp.MustCompile(`(?i)^\s*(?:grand |sub)?(?:totals?|sum):?\s*$`)

// checkEdges refuses a row of units under the header, or of totals at the end.
// Either would pass for data, and in a new table would turn a column of numbers into text.
func (im *importer) checkEdges(first, last record) error {
	const leastEvidence, advice = 4, "if that row is not data, remove it; if it is, create the table first"
	if im.table != nil || im.isJSON() {
		return nil
	}
	if slices.ContainsFunc(last.cells, cell.isBlank) && slices.ContainsFunc(last.cells, func(c cell) bool { return totalLabel.MatchString(c.Text()) }) {
		return fmt.Errorf("line %d looks like a row of totals; %s", last.line, advice)
	}
	for i, f := range im.fields {
		if f.numbers.neither != 1 || f.values < leastEvidence || f.code {
			continue
		}
		for _, edge := range []record{first, last} {
			if edge.line == f.numbers.misfitLine {
				return fmt.Errorf("line %d, column %s: %q is its only value that is not a number; %s", edge.line, f.name, strings.TrimSpace(edge.cells[i].Text()), advice)
			}
		}
	}
	return nil
}
