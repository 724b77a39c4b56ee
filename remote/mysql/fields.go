package mysql

import (
	"math"

	wire "github.com/go-mysql-org/go-mysql/mysql"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	textCollation   = 46 // utf8mb4_bin
	binaryCollation = 63
	// floatingScale says that a number has no fixed count of digits after its point.
	floatingScale = 31
	// unboundedLength is the length that INFORMATION_SCHEMA also gives a string that has no bound.
	unboundedLength = 65535
	bytesPerRune    = 4
)

// kindFields describes each kind, as if it had no size. A length counts the characters of the longest value.
var kindFields = map[schema.Kind]wire.Field{
	schema.Null:        {Type: wire.MYSQL_TYPE_NULL},
	schema.Boolean:     {Type: wire.MYSQL_TYPE_TINY, ColumnLength: 1, Flag: wire.NUM_FLAG},
	schema.TinyInt:     {Type: wire.MYSQL_TYPE_TINY, ColumnLength: 4, Flag: wire.NUM_FLAG},
	schema.SmallInt:    {Type: wire.MYSQL_TYPE_SHORT, ColumnLength: 6, Flag: wire.NUM_FLAG},
	schema.Int:         {Type: wire.MYSQL_TYPE_LONG, ColumnLength: 11, Flag: wire.NUM_FLAG},
	schema.BigInt:      {Type: wire.MYSQL_TYPE_LONGLONG, ColumnLength: 20, Flag: wire.NUM_FLAG},
	schema.Decimal:     {Type: wire.MYSQL_TYPE_NEWDECIMAL, ColumnLength: 67, Decimal: 30, Flag: wire.NUM_FLAG},
	schema.Real:        {Type: wire.MYSQL_TYPE_FLOAT, ColumnLength: 12, Decimal: floatingScale, Flag: wire.NUM_FLAG},
	schema.Double:      {Type: wire.MYSQL_TYPE_DOUBLE, ColumnLength: 22, Decimal: floatingScale, Flag: wire.NUM_FLAG},
	schema.Varchar:     {Type: wire.MYSQL_TYPE_VAR_STRING, ColumnLength: unboundedLength, Charset: textCollation},
	schema.Binary:      {Type: wire.MYSQL_TYPE_VAR_STRING, ColumnLength: unboundedLength, Flag: wire.BINARY_FLAG},
	schema.Date:        {Type: wire.MYSQL_TYPE_DATE, ColumnLength: 10},
	schema.Time:        {Type: wire.MYSQL_TYPE_TIME, ColumnLength: 17, Decimal: 6},
	schema.Timestamp:   {Type: wire.MYSQL_TYPE_DATETIME, ColumnLength: 26, Decimal: 6},
	schema.TimestampTZ: {Type: wire.MYSQL_TYPE_TIMESTAMP, ColumnLength: 26, Decimal: 6},
	schema.UUID:        {Type: wire.MYSQL_TYPE_STRING, ColumnLength: 36, Charset: textCollation},
	schema.JSON:        {Type: wire.MYSQL_TYPE_JSON, ColumnLength: schema.MaxEntryBytes, Charset: textCollation},
}

func fieldsOf(columns []*messages.ResultColumn) []*wire.Field {
	fields := make([]*wire.Field, len(columns))
	for i, column := range columns {
		fields[i] = fieldOf(column.Name, column.Type.Type())
	}
	return fields
}

func fieldOf(name string, t schema.Type) *wire.Field {
	field := kindFields[t.Kind]
	field.Name = []byte(name)
	field.OrgName = field.Name
	if t.Size > 0 {
		field.ColumnLength = uint32(min(t.Size, schema.MaxEntryBytes))
	}
	if t.Kind == schema.Decimal && t.Scale != schema.AnyScale {
		field.Decimal = uint8(min(t.Scale, math.MaxInt8))
		if t.Size > 0 {
			field.ColumnLength += uint32(1 + min(t.Scale, 1)) // The sign and the point.
		}
	}
	if field.Charset == textCollation {
		field.ColumnLength *= bytesPerRune
	} else {
		field.Charset = binaryCollation
	}
	return &field
}

// headings remembers the fields of a connection's recent results, by their encoded heading.
// Describing the columns of a short result costs more than writing its rows.
type headings map[string][]*wire.Field

func (h headings) fields(encoded []byte) ([]*wire.Field, error) {
	const mostKept, longestKept = 32, 1 << 10
	if fields, known := h[string(encoded)]; known {
		return fields, nil
	}
	var heading messages.Heading
	if err := proto.Unmarshal(encoded, &heading); err != nil {
		return nil, err
	}
	fields := fieldsOf(heading.Columns)
	for _, field := range fields {
		field.Data = field.Dump() // The library then sends this as it is.
	}
	if len(h) == mostKept {
		clear(h)
	}
	if len(encoded) <= longestKept {
		h[string(encoded)] = fields
	}
	return fields, nil
}
