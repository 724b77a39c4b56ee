package mysql

import (
	"encoding/binary"
	"math"
	"time"

	wire "github.com/go-mysql-org/go-mysql/mysql"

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
	nullText        = 0xfb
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

func appendTextRow(packet []byte, row schema.Row) []byte {
	for _, value := range row {
		if value.IsNull() {
			packet = append(packet, nullText)
		} else {
			packet = appendText(packet, value)
		}
	}
	return packet
}

// appendText appends a value as a string behind its length. Times are in UTC, and end at the microsecond.
func appendText(packet []byte, value schema.Value) []byte {
	var room [64]byte
	var text []byte
	switch value.Kind() {
	case schema.Varchar, schema.Binary:
		text = value.Bytes()
	case schema.Boolean:
		text = append(room[:0], '0'+byte(value.Int()))
	case schema.Time:
		text = value.Time().AppendFormat(room[:0], "15:04:05.999999")
	case schema.Timestamp, schema.TimestampTZ:
		text = value.Time().AppendFormat(room[:0], "2006-01-02 15:04:05.999999")
	default:
		text = value.AppendString(room[:0])
	}
	return append(wire.AppendLengthEncodedInteger(packet, uint64(len(text))), text...)
}

func appendBinaryRow(packet []byte, fields []*wire.Field, row schema.Row) []byte {
	const unusedBits = 2
	packet = append(packet, wire.OK_HEADER)
	nulls := len(packet)
	packet = append(packet, make([]byte, (len(row)+unusedBits+7)/8)...)
	for i, value := range row {
		if bit := i + unusedBits; value.IsNull() {
			packet[nulls+bit/8] |= 1 << (bit % 8)
		} else {
			packet = appendBinary(packet, fields[i].Type, value)
		}
	}
	return packet
}

func appendBinary(packet []byte, fieldType byte, value schema.Value) []byte {
	const dateBytes, clockBytes, daysBytes = 4, 7, 5
	switch fieldType {
	case wire.MYSQL_TYPE_TINY:
		return append(packet, byte(value.Int()))
	case wire.MYSQL_TYPE_SHORT:
		return binary.LittleEndian.AppendUint16(packet, uint16(value.Int()))
	case wire.MYSQL_TYPE_LONG:
		return binary.LittleEndian.AppendUint32(packet, uint32(value.Int()))
	case wire.MYSQL_TYPE_LONGLONG:
		return binary.LittleEndian.AppendUint64(packet, uint64(value.Int()))
	case wire.MYSQL_TYPE_FLOAT:
		return binary.LittleEndian.AppendUint32(packet, math.Float32bits(float32(value.Float())))
	case wire.MYSQL_TYPE_DOUBLE:
		return binary.LittleEndian.AppendUint64(packet, math.Float64bits(value.Float()))
	case wire.MYSQL_TYPE_DATE:
		return appendDate(append(packet, dateBytes), value.Time())
	case wire.MYSQL_TYPE_TIME: // A sign and a number of days come first.
		return appendClock(append(append(packet, daysBytes+clockBytes), make([]byte, daysBytes)...), value.Time())
	case wire.MYSQL_TYPE_DATETIME, wire.MYSQL_TYPE_TIMESTAMP:
		return appendClock(appendDate(append(packet, dateBytes+clockBytes), value.Time()), value.Time())
	default:
		return appendText(packet, value)
	}
}

func appendDate(packet []byte, t time.Time) []byte {
	year, month, day := t.Date()
	return append(binary.LittleEndian.AppendUint16(packet, uint16(year)), byte(month), byte(day))
}

func appendClock(packet []byte, t time.Time) []byte {
	hour, minute, second := t.Clock()
	return binary.LittleEndian.AppendUint32(append(packet, byte(hour), byte(minute), byte(second)), uint32(t.Nanosecond()/1000))
}
