package coordinator

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// MySQL's types all have bounds. These stand in where Troupe's have none.
const (
	unboundedLength  = 65535
	widestPrecision  = 65
	widestScale      = 30
	fractionalDigits = 6
)

// typeDescription is the nearest type that MySQL has. A measure that does not apply is nil.
type typeDescription struct {
	spelling, characterSet, collation          string
	length, octets, precision, scale, fraction any
}

func describeType(t schema.Type) typeDescription {
	size, name := int(t.Size), strings.ToLower(t.Kind.String())
	if size == 0 {
		size = unboundedLength
	}
	characters := func(name string, length int) typeDescription {
		return typeDescription{
			spelling: fmt.Sprintf("%s(%d)", name, length), length: length, octets: 4 * length, characterSet: characterSet, collation: collation,
		}
	}
	switch t.Kind {
	case schema.Boolean:
		return typeDescription{spelling: "tinyint(1)", precision: 3, scale: 0}
	case schema.TinyInt, schema.SmallInt, schema.Int, schema.BigInt:
		return typeDescription{spelling: name, precision: int(t.AsDecimal().Size), scale: 0}
	case schema.Decimal:
		precision, scale := cmp.Or(int(t.Size), widestPrecision), int(t.Scale)
		if scale == schema.AnyScale {
			scale = widestScale
		}
		return typeDescription{spelling: fmt.Sprintf("decimal(%d,%d)", precision, scale), precision: precision, scale: scale}
	case schema.Real:
		return typeDescription{spelling: "float", precision: 12}
	case schema.Double:
		return typeDescription{spelling: name, precision: 22}
	case schema.Binary:
		return typeDescription{spelling: fmt.Sprintf("varbinary(%d)", size), length: size, octets: size}
	case schema.Time:
		return typeDescription{spelling: "time(6)", fraction: fractionalDigits}
	case schema.Timestamp:
		return typeDescription{spelling: "datetime(6)", fraction: fractionalDigits}
	case schema.TimestampTZ:
		return typeDescription{spelling: "timestamp(6)", fraction: fractionalDigits}
	case schema.UUID:
		return characters("char", 36)
	case schema.Date, schema.JSON:
		return typeDescription{spelling: name}
	default:
		return characters("varchar", size)
	}
}
