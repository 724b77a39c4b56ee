package client

import (
	"fmt"

	"github.com/troupe-db/troupe/schema"
)

// Error has a stable code, a SQLSTATE, a message and, for SQL, a position.
type Error = schema.Error

// The codes that programs most often act on, for errors.Is. Package schema has them all.
const (
	ErrSyntax          = schema.CodeSyntax
	ErrUnknownTable    = schema.CodeUnknownTable
	ErrUnknownColumn   = schema.CodeUnknownColumn
	ErrUnknownIndex    = schema.CodeUnknownIndex
	ErrUnknownFunction = schema.CodeUnknownFunction
	ErrFunctionFailed  = schema.CodeFunctionFailed
	ErrTypeMismatch    = schema.CodeTypeMismatch
	ErrParameterCount  = schema.CodeParameterCount
	ErrOutOfRange      = schema.CodeOutOfRange
	ErrNoRows          = schema.CodeNoRows
	ErrDuplicateKey    = schema.CodeDuplicateKey
	ErrNotNull         = schema.CodeNotNull
	ErrConflict        = schema.CodeConflict
	ErrUnavailable     = schema.CodeUnavailable
	ErrOutcomeUnknown  = schema.CodeOutcomeUnknown
	ErrPartitionLost   = schema.CodePartitionLost
	ErrNodeLost        = schema.CodeNodeLost
	ErrTimeout         = schema.CodeTimeout
	ErrLimit           = schema.CodeLimit
	ErrOutOfMemory     = schema.CodeOutOfMemory
	ErrWatchBehind     = schema.CodeWatchBehind
	ErrBadLogin        = schema.CodeBadLogin
	ErrDenied          = schema.CodeDenied
	ErrClosed          = schema.CodeClosed
)

// outcomeUnknown reports a write that may have been applied, and also matches the cause.
func outcomeUnknown(cause error) error {
	if schema.CodeOf(cause) == ErrOutcomeUnknown {
		return cause
	}
	return fmt.Errorf("%w: %w", schema.Errorf(ErrOutcomeUnknown, "the write may or may not have been applied"), cause)
}

func errClosed() error { return schema.Errorf(ErrClosed, "the client is closed") }
