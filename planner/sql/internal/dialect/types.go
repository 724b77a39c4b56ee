package dialect

import (
	"strconv"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// typeModifiers are words that belong to the type before them, whether or not Troupe has that type.
var typeModifiers = words("PRECISION VARYING UNSIGNED ZEROFILL ARRAY")

// ReadType passes a data type, such as DECIMAL(10, 2) or TIMESTAMP(3) WITH TIME ZONE.
func ReadType(c *lex.Cursor) schema.Type {
	first := c.Peek()
	if first.Kind != lex.Word || reserved[first.Key] {
		c.Unexpected("a type")
	}
	if first.Key == "ENUM" {
		c.Fail(first.Unsupported("the type ENUM (use VARCHAR and a CHECK)"))
	}
	spelling := c.Next().Key + readModifier(c)
	if c.Accept("(") {
		spelling += "(" + strconv.Itoa(c.Count())
		if c.Accept(",") {
			spelling += "," + strconv.Itoa(c.Count())
		}
		c.Expect(")")
		spelling += ")" + readModifier(c)
	}
	if zoned := c.Peek().Key; c.Accept("WITH", "TIME", "ZONE") || c.Accept("WITHOUT", "TIME", "ZONE") {
		spelling += " " + zoned + " TIME ZONE"
	}
	parsed, err := schema.ParseType(spelling)
	c.Fail(first.Blame(err))
	return parsed
}

func readModifier(c *lex.Cursor) string {
	if typeModifiers[c.Peek().Key] {
		return " " + c.Next().Key
	}
	return ""
}
