package schema

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Code identifies a kind of failure for good: a name, a slash and a SQLSTATE.
// A Code is itself an error, so that errors.Is(err, CodeDuplicateKey) works.
type Code string

// Mistakes in a statement or a definition.
const (
	CodeSyntax          Code = "syntax_error/42601"
	CodeUnsupported     Code = "unsupported/0A000"
	CodeUnknownSchema   Code = "unknown_schema/3F000"
	CodeUnknownTable    Code = "unknown_table/42S02"
	CodeUnknownColumn   Code = "unknown_column/42S22"
	CodeUnknownIndex    Code = "unknown_index/42S12"
	CodeUnknownFunction Code = "unknown_function/42883"
	CodeAmbiguous       Code = "ambiguous_name/42702"
	CodeAlreadyExists   Code = "already_exists/42S01"
	CodeBadDefinition   Code = "bad_definition/42P16"
	CodeGrouping        Code = "grouping_error/42803"
	CodeTypeMismatch    Code = "type_mismatch/42804"
	CodeParameterCount  Code = "parameter_count/07001"
)

// Faults in data.
const (
	CodeBadValue       Code = "bad_value/22018"
	CodeBadArgument    Code = "bad_argument/22023"
	CodeOutOfRange     Code = "out_of_range/22003"
	CodeTooLong        Code = "value_too_long/22001"
	CodeDivisionByZero Code = "division_by_zero/22012"
	CodeCardinality    Code = "too_many_rows/21000"
	CodeNoRows         Code = "no_rows/02000"
	CodeDuplicateKey   Code = "duplicate_key/23505"
	CodeNotNull        Code = "not_null/23502"
	CodeFunctionFailed Code = "function_failed/38000"
	CodeCheck          Code = "check_failed/23514"
)

// Failures after which nothing was applied, and the same request may succeed.
const (
	CodeConflict      Code = "conflict/40001"
	CodeSchemaChanged Code = "schema_changed/40000"
	CodeMoved         Code = "partition_moved/08006"
	CodeUnavailable   Code = "unavailable/08001"
)

// Other failures of a request or of the cluster.
const (
	// CodeOutcomeUnknown means that a write may or may not have been applied.
	CodeOutcomeUnknown   Code = "outcome_unknown/40003"
	CodeTransactionState Code = "transaction_state/25000"
	CodePartitionLost    Code = "partition_lost/58000"
	CodeNodeLost         Code = "node_lost/08S01"
	CodeWrongCluster     Code = "wrong_cluster/08004"
	CodeProtocol         Code = "protocol_error/08P01"
	CodeBadLogin         Code = "bad_login/28000"
	CodeDenied           Code = "permission_denied/42501"
	CodeClosed           Code = "closed/08003"
	CodeUnknownCursor    Code = "unknown_cursor/34000"
	CodeWatchBehind      Code = "watch_behind/72000"
	CodeCanceled         Code = "canceled/57014"
	CodeTimeout          Code = "timeout/HYT00"
	CodeLimit            Code = "limit_exceeded/54000"
	CodeOutOfMemory      Code = "out_of_memory/53200"
	CodeDisk             Code = "disk_error/58030"
	CodeCorrupt          Code = "corrupt_data/XX001"
	CodeInternal         Code = "internal_error/XX000"
)

// Name is the code's stable name, such as "duplicate_key".
func (c Code) Name() string {
	name, _, _ := strings.Cut(string(c), "/")
	return name
}

// SQLState is the code's five-character SQLSTATE.
func (c Code) SQLState() string {
	_, state, _ := strings.Cut(string(c), "/")
	return state
}

// Retryable reports that nothing was applied and the same request may succeed.
func (c Code) Retryable() bool {
	return c == CodeConflict || c == CodeSchemaChanged || c == CodeMoved || c == CodeUnavailable
}

func (c Code) Error() string { return c.Name() }

// Error is the one error type that crosses the network intact.
type Error struct {
	Code    Code
	Message string
	// Line and Column count from 1 in the user's own text; 0 means no position.
	Line, Column int
	// Key is the values that a CodeDuplicateKey refuses, as Row.String spells them.
	// Index names the unique index that has them, or is empty for the primary key.
	Key, Index string
}

// Errorf builds an *Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s (%s, SQLSTATE %s)", e.Message, e.Code.Name(), e.Code.SQLState())
	}
	return fmt.Sprintf("line %d, column %d: %s (%s, SQLSTATE %s)",
		e.Line, e.Column, e.Message, e.Code.Name(), e.Code.SQLState())
}

// Is matches the error's Code, and the context error that means the same.
func (e *Error) Is(target error) bool {
	return target == error(e.Code) ||
		e.Code == CodeCanceled && target == context.Canceled ||
		e.Code == CodeTimeout && target == context.DeadlineExceeded
}

// AsError gives any non-nil error a code. One that has none is an internal error.
func AsError(err error) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}
	code := CodeInternal
	switch {
	case errors.Is(err, context.Canceled):
		code = CodeCanceled
	case errors.Is(err, context.DeadlineExceeded):
		code = CodeTimeout
	default:
		errors.As(err, &code)
	}
	return &Error{Code: code, Message: err.Error()}
}

// CodeOf is the code of err, or "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return AsError(err).Code
}

// Within says where err arose, keeping its code: "column total: ...".
func Within(err error, format string, args ...any) error {
	located := *AsError(err)
	located.Message = fmt.Sprintf(format, args...) + ": " + located.Message
	return &located
}
