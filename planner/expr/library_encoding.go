package expr

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"unicode/utf16"

	"github.com/troupe-db/troupe/schema"
)

var encodingFunctions = definitions{
	"OCTET_LENGTH": sizeFunction(1),
	"BIT_LENGTH":   sizeFunction(8),
	"RAWTOHEX":     {signature: takes(textOrBytes).gives(schema.Varchar), compute: toHex},
	"HEXTORAW":     {signature: takes(text).gives(schema.Varchar), compute: fromHex},

	"JSON_ARRAY": {
		signature: takes().optionally(anything).orMore().gives(schema.JSON), acceptsNull: true, total: true,
		compute: func(in *invocation) (schema.Value, error) { return schema.ListValue(in.args), nil },
	},
	"JSON_OBJECT": {signature: takes().optionally(anything).orMore().typedBy(typeObject), acceptsNull: true, compute: object},
}

// rawBytes is a binary string, or text in the UTF-16 in which Ignite's users are used to measuring it.
func rawBytes(v schema.Value) (raw []byte) {
	if v.Kind() == schema.Binary {
		return v.Bytes()
	}
	for _, unit := range utf16.Encode([]rune(v.Text())) {
		raw = binary.BigEndian.AppendUint16(raw, unit)
	}
	return raw
}

func sizeFunction(unitsInByte int) *definition {
	return &definition{
		signature: takes(textOrBytes).gives(schema.BigInt), total: true,
		compute: func(in *invocation) (schema.Value, error) {
			return schema.IntValue(int64(unitsInByte * len(rawBytes(in.args[0])))), nil
		},
	}
}

func toHex(in *invocation) (schema.Value, error) {
	raw := rawBytes(in.args[0])
	if err := in.checkSize(2, len(raw)); err != nil {
		return schema.Value{}, err
	}
	return schema.StringValue(hex.EncodeToString(raw)), nil
}

func fromHex(in *invocation) (schema.Value, error) {
	raw, err := hex.DecodeString(in.text(0))
	if err != nil || len(raw)%2 != 0 {
		return schema.Value{}, invalidArgument("HEXTORAW takes four hexadecimal digits a character, not %s", in.args[0].Literal())
	}
	var units []uint16
	for pair := range slices.Chunk(raw, 2) {
		units = append(units, binary.BigEndian.Uint16(pair))
	}
	return schema.StringValue(string(utf16.Decode(units))), nil
}

func typeObject(args []Expr) (schema.Type, error) {
	if len(args)%2 != 0 {
		return schema.Type{}, invalidArgument("each name needs a value")
	}
	return schema.TypeOf(schema.JSON), nil
}

func object(in *invocation) (schema.Value, error) {
	members := make([]schema.Member, 0, len(in.args)/2)
	for pair := range slices.Chunk(in.args, 2) {
		if pair[0].IsNull() {
			return schema.Value{}, invalidArgument("a name in JSON_OBJECT is NULL")
		}
		members = append(members, schema.Member{Name: pair[0].String(), Value: pair[1]})
	}
	return schema.ObjectValue(members), nil
}
