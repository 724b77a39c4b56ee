package schema

import (
	"regexp"
	"strconv"
	"strings"
)

var kindSpellings = map[string]Kind{
	"BOOLEAN": Boolean, "BOOL": Boolean, "BIT": Boolean,
	"TINYINT": TinyInt, "SMALLINT": SmallInt, "INT2": SmallInt,
	"INT": Int, "INTEGER": Int, "INT4": Int, "MEDIUMINT": Int,
	"BIGINT": BigInt, "LONG": BigInt, "INT8": BigInt,
	"DECIMAL": Decimal, "DEC": Decimal, "NUMERIC": Decimal, "NUMBER": Decimal,
	"REAL": Real, "FLOAT4": Real,
	"DOUBLE": Double, "DOUBLE PRECISION": Double, "FLOAT": Double, "FLOAT8": Double,
	"VARCHAR": Varchar, "CHAR": Varchar, "CHARACTER": Varchar, "CHARACTER VARYING": Varchar,
	"NVARCHAR": Varchar, "NCHAR": Varchar, "VARCHAR2": Varchar, "TEXT": Varchar, "CLOB": Varchar,
	"BINARY": Binary, "VARBINARY": Binary, "BINARY VARYING": Binary, "BLOB": Binary, "BYTEA": Binary,
	"DATE": Date, "TIME": Time, "TIME WITHOUT TIME ZONE": Time,
	"TIMESTAMP": Timestamp, "DATETIME": Timestamp, "TIMESTAMP WITHOUT TIME ZONE": Timestamp,
	"TIMESTAMP WITH TIME ZONE": TimestampTZ, "TIMESTAMPTZ": TimestampTZ,
	"UUID": UUID, "JSON": JSON,
}

var typeSyntax = regexp.MustCompile(`^([^()]+)(?:\(\s*(\d{1,9})\s*(?:,\s*(\d{1,9})\s*)?\)([^()]*))?$`)

// ParseType reads a type as SQL and struct tags spell it, such as "decimal(10, 2)".
// A display width or a precision of time, as in INT(11) and TIME(3), is ignored.
func ParseType(text string) (Type, error) {
	parts := typeSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Type{}, Errorf(CodeSyntax, "cannot read the type %q", text)
	}
	name := strings.ToUpper(strings.Join(strings.Fields(parts[1]+" "+parts[4]), " "))
	kind, known := kindSpellings[name]
	if !known {
		return Type{}, Errorf(CodeUnsupported, "the type %s is not supported", name)
	}
	size, _ := strconv.ParseInt(parts[2], 10, 32)  // 0 when absent
	scale, _ := strconv.ParseInt(parts[3], 10, 32) // 0 when absent
	if parts[2] == "" || kind != Decimal && kind != Varchar && kind != Binary {
		return TypeOf(kind), nil
	}
	if size == 0 {
		return Type{}, Errorf(CodeBadDefinition, "the size of %s must be at least 1", name)
	}
	parsed := Type{Kind: kind, Size: int32(size), Scale: int32(scale)}
	return parsed, parsed.validate()
}
