package mysql

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	wire "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/troupe-db/troupe/schema"
)

// nullText stands for NULL where a length is due. Any length below it takes one byte.
const nullText = 0xfb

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
	switch value.Kind() {
	case schema.Varchar, schema.Binary:
		return append(wire.AppendLengthEncodedInteger(packet, uint64(len(value.Text()))), value.Text()...)
	case schema.Boolean:
		value = schema.IntValue(value.Int())
	case schema.Time:
		value = schema.NumberValue(schema.Time, value.Int()-value.Int()%int64(time.Microsecond))
	case schema.Timestamp, schema.TimestampTZ:
		value = schema.NumberValue(schema.Timestamp, value.Int())
	}
	// The text is written in place, behind the one byte that nearly every length takes.
	start := len(packet) + 1
	packet = value.AppendString(append(packet, 0))
	if length := len(packet) - start; length >= nullText {
		return slices.Replace(packet, start-1, start, wire.PutLengthEncodedInt(uint64(length))...)
	}
	packet[start-1] = byte(len(packet) - start)
	return packet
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
