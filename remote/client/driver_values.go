package client

import (
	"database/sql/driver"

	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// DriverValue copies a value as one of the few types that database/sql knows. A decimal becomes exact text.
func DriverValue(value schema.Value) driver.Value { return mapping.DriverValue(value) }
