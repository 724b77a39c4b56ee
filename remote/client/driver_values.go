package client

import (
	"database/sql/driver"

	"github.com/troupe-db/troupe/remote/client/internal/mapping"
)

// DriverValues stores the current row as the few types that database/sql knows. Decimals become exact text.
func (r *Rows) DriverValues(into []driver.Value) {
	for i, value := range r.Row() {
		into[i] = mapping.DriverValue(value)
	}
}
