package mysql

import (
	"cmp"
	"errors"

	wire "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/troupe-db/troupe/schema"
)

// Numbers that the library does not name.
const (
	errQueryTimeout            = 3024
	errSecureTransportRequired = 3159
	errCheckViolated           = 3819
)

// errorNumbers gives MySQL's number for the same failure, by which many drivers pick the class of an exception.
var errorNumbers = map[schema.Code]uint16{
	schema.CodeSyntax:          wire.ER_PARSE_ERROR,
	schema.CodeUnsupported:     wire.ER_NOT_SUPPORTED_YET,
	schema.CodeUnknownSchema:   wire.ER_BAD_DB_ERROR,
	schema.CodeUnknownTable:    wire.ER_NO_SUCH_TABLE,
	schema.CodeUnknownColumn:   wire.ER_BAD_FIELD_ERROR,
	schema.CodeUnknownIndex:    wire.ER_KEY_DOES_NOT_EXITS,
	schema.CodeUnknownFunction: wire.ER_SP_DOES_NOT_EXIST,
	schema.CodeAmbiguous:       wire.ER_NON_UNIQ_ERROR,
	schema.CodeAlreadyExists:   wire.ER_TABLE_EXISTS_ERROR,
	schema.CodeGrouping:        wire.ER_WRONG_FIELD_WITH_GROUP,
	schema.CodeParameterCount:  wire.ER_WRONG_ARGUMENTS,
	schema.CodeBadArgument:     wire.ER_WRONG_ARGUMENTS,
	schema.CodeBadValue:        wire.ER_TRUNCATED_WRONG_VALUE_FOR_FIELD,
	schema.CodeOutOfRange:      wire.ER_WARN_DATA_OUT_OF_RANGE,
	schema.CodeTooLong:         wire.ER_DATA_TOO_LONG,
	schema.CodeDivisionByZero:  wire.ER_DIVISION_BY_ZERO,
	schema.CodeCardinality:     wire.ER_SUBQUERY_NO_1_ROW,
	schema.CodeDuplicateKey:    wire.ER_DUP_ENTRY,
	schema.CodeNotNull:         wire.ER_BAD_NULL_ERROR,
	schema.CodeCheck:           errCheckViolated,
	schema.CodeConflict:        wire.ER_LOCK_DEADLOCK,
	schema.CodeCanceled:        wire.ER_QUERY_INTERRUPTED,
	schema.CodeTimeout:         errQueryTimeout,
	schema.CodeBadLogin:        wire.ER_ACCESS_DENIED_ERROR,
	schema.CodeDenied:          wire.ER_TABLEACCESS_DENIED_ERROR,
	schema.CodeOutOfMemory:     wire.ER_OUT_OF_RESOURCES,
}

// wireError gives an error MySQL's number, and keeps its SQLSTATE. Nil stays nil.
func wireError(err error) error {
	if _, ready := errors.AsType[*wire.MyError](err); ready || err == nil {
		return err
	}
	coded := schema.AsError(err)
	return &wire.MyError{Code: cmp.Or(errorNumbers[coded.Code], wire.ER_UNKNOWN_ERROR), State: coded.Code.SQLState(), Message: coded.Error()}
}

// withoutPosition is for an error in a statement that the client did not write. Nil stays nil.
func withoutPosition(err error) error {
	if err == nil {
		return nil
	}
	coded := schema.AsError(err)
	return &schema.Error{Code: coded.Code, Message: coded.Message}
}
