package render

import (
	"bufio"
	"fmt"

	"github.com/troupe-db/troupe/schema"
)

// Writer writes one result set. Errors of the output stay in its bufio.Writer.
type Writer interface {
	// Row writes a row, which the caller may reuse afterwards.
	Row(schema.Row)
	// End finishes the result. It is complete if no error cut it short.
	End(complete bool)
}

// Format starts a result set with these column names.
type Format func(out *bufio.Writer, columns []string) Writer

// Named returns the format called table, csv or json.
func Named(name string) (Format, error) {
	switch name {
	case "table":
		return newTable, nil
	case "csv":
		return newCSV, nil
	case "json":
		return newJSON, nil
	default:
		return nil, fmt.Errorf("the format is table, csv or json, not %q", name)
	}
}
