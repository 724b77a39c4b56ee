package dialect

import (
	"maps"
	"slices"
	"strings"
)

// reserved words must be quoted to serve as names. Every other keyword is one
// only where a name cannot stand, so KEY, ORDER, DESC and ROWS are good names.
var reserved = words(`ALL AND AS BETWEEN CASE CROSS DISTINCT ELSE EXCEPT EXISTS FALSE FOR FROM HAVING IN INNER
	INTERSECT INTO IS JOIN LIKE NATURAL NOT NULL ON OR SELECT THEN TRUE UNION USING WHEN WHERE WITH`)

// ReservedWords lists the words that must be quoted to serve as names.
func ReservedWords() []string { return slices.Sorted(maps.Keys(reserved)) }

// notAliases may follow an expression or a table, so as aliases they need AS.
var notAliases = words(`FETCH FORCE FULL GROUP IGNORE ILIKE LEFT LIMIT MINUS OFFSET ORDER OUTER REGEXP RIGHT RLIKE
	SET USE VALUES WINDOW`)

// unsupported names the features of other dialects by the word or symbol that gives them away.
var unsupported = map[string]string{
	"|": "the operator | (use BITOR, or || to concatenate)", "&": "the operator & (use BITAND)",
	"^": "the operator ^ (use BITXOR or POWER)", "~": "the operator ~", "!": "the operator ! (use NOT)",
	"<<": "the operator <<", ">>": "the operator >>", "&&": "the operator && (use AND)",
	"->": "the operator ->", "->>": "the operator ->>", "#": "a comment that starts with # (use --)",
	"@": "a variable", ":=": "a variable", ":": "a named parameter (use ? or ?1)",
	"[": "an array literal or subscript", "{": "a JDBC escape",
	"ANTI": "ANTI JOIN (use NOT EXISTS)", "ASOF": "ASOF JOIN", "COLLATE": "COLLATE", "CONFLICT": "ON CONFLICT (use MERGE or ON DUPLICATE KEY UPDATE)",
	"CONNECT": "CONNECT BY (use WITH RECURSIVE)", "DIV": "the operator DIV (use /)", "EXCLUDE": "EXCLUDE", "GLOB": "GLOB (use LIKE)",
	"INTO": "SELECT INTO", "ISNULL": "the operator ISNULL (use IS NULL)", "NOTNULL": "the operator NOTNULL (use IS NOT NULL)",
	"NOWAIT": "NOWAIT", "OVERLAPS": "OVERLAPS", "PIVOT": "PIVOT", "QUALIFY": "QUALIFY", "RETURNING": "RETURNING",
	"SEMI": "SEMI JOIN (use EXISTS)", "SIMILAR": "SIMILAR TO (use REGEXP_LIKE)", "STRAIGHT_JOIN": "STRAIGHT_JOIN",
	"TABLESAMPLE": "TABLESAMPLE", "UNPIVOT": "UNPIVOT", "WITHIN": "WITHIN GROUP", "XOR": "the operator XOR (use <>)",
}

// unsupportedPhrases are features whose first word could be a name, so that two words give them away.
var unsupportedPhrases = map[[2]string]string{
	{"AT", "TIME"}:       "AT TIME ZONE",
	{"CROSS", "APPLY"}:   "CROSS APPLY (use LATERAL)",
	{"DISTINCT", "ON"}:   "DISTINCT ON",
	{"FOR", "SHARE"}:     "FOR SHARE",
	{"IGNORE", "NULLS"}:  "IGNORE NULLS",
	{"NEXT", "VALUE"}:    "a sequence",
	{"OUTER", "APPLY"}:   "OUTER APPLY (use LATERAL)",
	{"RESPECT", "NULLS"}: "RESPECT NULLS",
	{"SKIP", "LOCKED"}:   "SKIP LOCKED",
	{"WITH", "TIES"}:     "WITH TIES",
}

func words(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
