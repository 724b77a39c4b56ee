package transfer

import (
	"github.com/troupe-db/troupe/planner/sql/lex"
)

// ParseCopy reads Ignite's COPY FROM 'file' INTO t [(columns)] FORMAT CSV [CHARSET 'x'] [DELIMITER 'c'] [PACKET_SIZE n].
// With columns the file needs no header. A table named without a schema is looked up in the given one, if any.
func ParseCopy(statement, schemaName string) (*Import, error) {
	source, err := lex.Scan(statement)
	if err != nil {
		return nil, err
	}
	c := source.Cursor()
	text := func() string {
		if c.Peek().Kind != lex.String {
			c.Unexpected("a string")
		}
		return c.Next().Text
	}
	c.Expect("COPY", "FROM")
	job := &Import{Path: text(), Format: "csv", MustExist: true}
	c.Expect("INTO")
	if job.Table = c.Name().Text; c.Accept(".") {
		job.Table += "." + c.Name().Text
	} else if schemaName != "" {
		job.Table = schemaName + "." + job.Table
	}
	if c.Accept("(") {
		c.List(func() { job.Columns = append(job.Columns, c.Name().Text) })
		c.Expect(")")
	}
	c.Expect("FORMAT", "CSV")
	for {
		switch c.AcceptOneOf("CHARSET", "DELIMITER", "PACKET_SIZE") {
		case "CHARSET":
			job.Encoding = text()
		case "DELIMITER":
			job.Delimiter = text()
		case "PACKET_SIZE":
			c.Count()
		default:
			return job, c.ExpectEnd()
		}
	}
}
