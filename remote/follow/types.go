package follow

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/troupe-db/troupe/schema"
)

// sourceType is how a PostgreSQL type arrives: as a scalar, or as a JSON list of them.
type sourceType struct {
	Scalar schema.Type
	Array  bool
}

var scalarKinds = map[uint32]schema.Kind{
	pgtype.BoolOID: schema.Boolean, pgtype.Int2OID: schema.SmallInt, pgtype.Int4OID: schema.Int,
	pgtype.Int8OID: schema.BigInt, pgtype.OIDOID: schema.BigInt, pgtype.NumericOID: schema.Decimal,
	pgtype.Float4OID: schema.Real, pgtype.Float8OID: schema.Double, pgtype.ByteaOID: schema.Binary,
	pgtype.DateOID: schema.Date, pgtype.TimeOID: schema.Time, pgtype.TimestampOID: schema.Timestamp,
	pgtype.TimestamptzOID: schema.TimestampTZ, pgtype.UUIDOID: schema.UUID,
	pgtype.JSONOID: schema.JSON, pgtype.JSONBOID: schema.JSON,
}

// scalarType is the type that holds a PostgreSQL type exactly. One with no counterpart, such as an enum, is its text.
func scalarType(oid uint32, modifier int32) schema.Type {
	const modifierHeader = 4
	precision, scale := (modifier-modifierHeader)>>16, (modifier-modifierHeader)&0xFFFF
	if oid == pgtype.NumericOID && modifier >= modifierHeader && scale <= precision {
		return schema.DecimalType(precision, scale)
	}
	if kind, ok := scalarKinds[oid]; ok {
		return schema.TypeOf(kind)
	}
	return schema.TypeOf(schema.Varchar)
}

func (t sourceType) column() schema.Type {
	if t.Array {
		return schema.TypeOf(schema.JSON)
	}
	return t.Scalar
}

// parse reads a value as PostgreSQL spells it; nil is NULL. The result may share text.
func (t sourceType) parse(text []byte) (schema.Value, error) {
	switch {
	case text == nil:
		return schema.Value{}, nil
	case t.Array:
		return t.parseArray(text)
	case t.Scalar.Kind == schema.Binary:
		text = bytes.TrimPrefix(text, []byte(`\x`))
	}
	return schema.Convert(schema.BytesValue(schema.Varchar, text), t.Scalar)
}

func (t sourceType) parseArray(text []byte) (schema.Value, error) {
	array, err := splitArray(text)
	if err != nil {
		return schema.Value{}, err
	}
	values := make([]schema.Value, len(array.Elements))
	for i, element := range array.Elements {
		if element == nil {
			continue
		}
		if values[i], err = (sourceType{Scalar: t.Scalar}).parse([]byte(*element)); err != nil {
			return schema.Value{}, err
		}
	}
	for _, dimension := range slices.Backward(array.Dims) {
		if dimension.LowerBound != 1 {
			return schema.Value{}, errors.New("an array whose subscripts do not start at 1 cannot be kept")
		}
		var lists []schema.Value
		for elements := range slices.Chunk(values, max(int(dimension.Length), 1)) {
			lists = append(lists, schema.ListValue(elements))
		}
		values = lists
	}
	if len(values) == 0 {
		return schema.ListValue(nil), nil
	}
	return values[0], nil
}

func splitArray(text []byte) (array pgtype.Array[*string], err error) {
	if err := pgtype.NewMap().Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, text, &array); err != nil {
		return array, fmt.Errorf("cannot read an array: %w", err)
	}
	return array, nil
}

func isPlainText(oid uint32) bool { return oid == pgtype.TextOID || oid == pgtype.VarcharOID }
