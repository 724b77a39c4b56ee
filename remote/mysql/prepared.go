package mysql

import (
	"fmt"
	"slices"
	"unicode/utf8"

	wire "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/stmt"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// untypedFailures may come of binding a statement before the types of its arguments are known.
var untypedFailures = []schema.Code{schema.CodeTypeMismatch, schema.CodeBadArgument, schema.CodeBadValue}

// HandleStmtPrepare implements server.Handler. It keeps no plan: the coordinator's cache does that.
func (c *connection) HandleStmtPrepare(text string) (parameters, columns int, context any, err error) {
	prepared, err := c.prepare(text)
	if err != nil {
		return 0, 0, nil, wireError(err)
	}
	c.prepared++
	return prepared.Params, len(prepared.RawColumnFields), prepared, nil
}

func (c *connection) prepare(text string) (*stmt.PreparedStmt, error) {
	if c.prepared >= schema.MaxPreparedStatements {
		return nil, schema.Errorf(schema.CodeLimit, "a connection may have at most %d statements prepared", schema.MaxPreparedStatements)
	}
	text, err := c.translate(text)
	if err != nil {
		return nil, err
	}
	source, err := lex.OutlineOf(text)
	if err != nil {
		return nil, err
	}
	heading := &messages.Heading{}
	if role := roleOf(source.First); role == reads || role == writes {
		if heading, err = c.session.describe(text, source.Parameters); err != nil && !slices.Contains(untypedFailures, schema.CodeOf(err)) {
			return nil, err
		}
	}
	prepared := &stmt.PreparedStmt{Params: source.Parameters}
	for _, field := range fieldsOf(heading.Columns) {
		prepared.RawColumnFields = append(prepared.RawColumnFields, field.Dump())
	}
	for _, parameter := range heading.Parameters {
		prepared.RawParamFields = append(prepared.RawParamFields, fieldOf("?", parameter.Type()).Dump())
	}
	return prepared, nil
}

// HandleStmtExecute implements server.Handler.
func (c *connection) HandleStmtExecute(context any, text string, sent []any) (*wire.Result, error) {
	expected, err := context.(*stmt.PreparedStmt).GetParamFields()
	if err != nil {
		return nil, err
	}
	arguments := make([]schema.Value, len(sent))
	for i, argument := range sent {
		var field wire.Field
		if i < len(expected) {
			field = *expected[i]
		}
		if arguments[i], err = argumentOf(argument, &field); err != nil {
			return nil, wireError(schema.Within(err, "argument %d", i+1))
		}
	}
	result, err := c.execute(statement{text: text, arguments: arguments, binary: true})
	return result, wireError(err)
}

// HandleStmtClose implements server.Handler.
func (c *connection) HandleStmtClose(any) error {
	c.prepared--
	return nil
}

func argumentOf(sent any, expected *wire.Field) (schema.Value, error) {
	switch sent := sent.(type) {
	case nil:
		return schema.Value{}, nil
	case int32:
		return schema.IntValue(int64(sent)), nil
	case int64:
		return schema.IntValue(sent), nil
	case float32:
		return schema.RealValue(sent), nil
	case float64:
		return schema.FloatValue(sent), nil
	case wire.TypedBytes:
		return packedArgument(sent, expected)
	default: // The rarer sizes of integer.
		return schema.ParseExact(fmt.Sprint(sent))
	}
}

func packedArgument(sent wire.TypedBytes, expected *wire.Field) (schema.Value, error) {
	switch sent.Type {
	case wire.MYSQL_TYPE_DECIMAL, wire.MYSQL_TYPE_NEWDECIMAL:
		return schema.ParseExact(string(sent.Bytes))
	case wire.MYSQL_TYPE_DATE, wire.MYSQL_TYPE_NEWDATE:
		return moment(schema.Date, wire.FormatBinaryDateTime, sent.Bytes)
	case wire.MYSQL_TYPE_DATETIME, wire.MYSQL_TYPE_TIMESTAMP:
		return moment(schema.Timestamp, wire.FormatBinaryDateTime, sent.Bytes)
	case wire.MYSQL_TYPE_TIME:
		return moment(schema.Time, wire.FormatBinaryTime, sent.Bytes)
	}
	// Drivers send bytes as strings and long strings as blobs, so the parameter's place in the statement decides.
	isBlob := wire.MYSQL_TYPE_TINY_BLOB <= sent.Type && sent.Type <= wire.MYSQL_TYPE_BLOB
	switch isText := utf8.Valid(sent.Bytes); {
	case expected.Type == wire.MYSQL_TYPE_VAR_STRING && expected.Charset == textCollation && !isText:
		return schema.Value{}, schema.Errorf(schema.CodeBadValue, "the text is not valid UTF-8")
	case !isText, expected.Flag&wire.BINARY_FLAG != 0, isBlob && expected.Charset != textCollation:
		return schema.BytesValue(schema.Binary, sent.Bytes), nil
	default:
		return schema.StringValue(string(sent.Bytes)), nil
	}
}

func moment(kind schema.Kind, format func(int, []byte) ([]byte, error), packed []byte) (schema.Value, error) {
	text, err := format(len(packed), packed)
	if err != nil {
		return schema.Value{}, schema.Errorf(schema.CodeBadValue, "%x is not a packed %s", packed, kind)
	}
	return schema.Cast(schema.StringValue(string(text)), schema.TypeOf(kind))
}
