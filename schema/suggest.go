package schema

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestMisspelling bounds the work of a comparison, which is quadratic.
const longestMisspelling = 128

// Suggest returns "; did you mean X?" with the known name nearest to a wrong
// one, or "" if none is near. Only the part of a name after its last dot counts.
func Suggest(wrong string, known []string) string {
	if len(wrong) > longestMisspelling {
		return ""
	}
	// Two swapped letters are two edits, and a longer name may have more.
	nearest, tooFar := "", min(max(2, len(wrong)/3), len(wrong)/2)+1
	for _, name := range known {
		last := name[strings.LastIndexByte(name, '.')+1:]
		if distance := levenshtein.ComputeDistance(Fold(wrong), Fold(last)); distance < tooFar {
			nearest, tooFar = name, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return "; did you mean " + nearest + "?"
}
