package messages

import (
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// FromError is err as a message; nil for nil.
func FromError(err error) *Error {
	if err == nil {
		return nil
	}
	e := schema.AsError(err)
	// Messages may quote users' bytes, and protobuf refuses a string that is not UTF-8.
	return &Error{
		Code: string(e.Code), Message: strings.ToValidUTF8(e.Message, "?"), Line: uint32(e.Line), Column: uint32(e.Column),
		Key: e.Key, Index: strings.ToValidUTF8(e.Index, "?"),
	}
}

// Err is the message as a *schema.Error; nil for nil.
func (e *Error) Err() error {
	if e == nil {
		return nil
	}
	return &schema.Error{Code: schema.Code(e.Code), Message: e.Message, Line: int(e.Line), Column: int(e.Column), Key: e.Key, Index: e.Index}
}

// FromType is t as a message.
func FromType(t schema.Type) *Type { return &Type{Kind: uint32(t.Kind), Size: t.Size, Scale: t.Scale} }

// Type is the message as a schema.Type.
func (t *Type) Type() schema.Type {
	return schema.Type{Kind: schema.Kind(t.GetKind()), Size: t.GetSize(), Scale: t.GetScale()}
}
