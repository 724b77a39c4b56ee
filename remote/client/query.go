package client

import (
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// QueryOption adjusts one statement. Pass it among the arguments, in any place.
type QueryOption func(*messages.QueryRequest)

// PageSize sets how many rows are fetched at a time. The default is 1,024.
func PageSize(rows int) QueryOption {
	return func(request *messages.QueryRequest) { request.PageRows = uint32(min(max(rows, 0), 1<<30)) }
}

// Timeout replaces the node's default time limit for the statement.
func Timeout(limit time.Duration) QueryOption {
	return func(request *messages.QueryRequest) { request.TimeoutMillis = uint64(max(limit.Milliseconds(), 1)) }
}

// EnforceJoinOrder joins tables in the order written.
func EnforceJoinOrder() QueryOption {
	return func(request *messages.QueryRequest) { request.EnforceJoinOrder = true }
}

// Query runs one statement, with an argument for each ?, and returns its rows, which must be closed.
func (g *Grid) Query(ctx context.Context, text string, args ...any) (*Rows, error) {
	return statements{g, g.schema}.Query(ctx, text, args...)
}

// QueryRow runs a query for its first row. Any error comes from the Row's Scan.
func (g *Grid) QueryRow(ctx context.Context, text string, args ...any) Row {
	return statements{g, g.schema}.QueryRow(ctx, text, args...)
}

// Exec runs one statement, and returns how many rows it wrote.
func (g *Grid) Exec(ctx context.Context, text string, args ...any) (int64, error) {
	return statements{g, g.schema}.Exec(ctx, text, args...)
}

// statements gives Query, QueryRow and Exec to whatever can start a statement.
type statements struct {
	via interface {
		start(ctx context.Context, request *messages.QueryRequest) (*Rows, error)
	}
	schema string
}

// Query runs one statement, with an argument for each ?, and returns its rows, which must be closed.
func (s statements) Query(ctx context.Context, text string, args ...any) (*Rows, error) {
	return s.run(ctx, &messages.QueryRequest{Text: text, Schema: s.schema}, args)
}

// QueryRow runs a query for its first row. Any error comes from the Row's Scan.
func (s statements) QueryRow(ctx context.Context, text string, args ...any) Row {
	rows, err := s.Query(ctx, text, args...)
	return Row{rows, err}
}

// Exec runs one statement, and returns how many rows it wrote.
func (s statements) Exec(ctx context.Context, text string, args ...any) (int64, error) {
	return finish(s.run(ctx, &messages.QueryRequest{Text: text, Schema: s.schema, DiscardRows: true}, args))
}

func (s statements) run(ctx context.Context, request *messages.QueryRequest, args []any) (*Rows, error) {
	if err := checkText(request.Text); err != nil {
		return nil, err
	}
	if err := addArguments(request, args); err != nil {
		return nil, err
	}
	return s.via.start(ctx, request)
}

func checkText(text string) error {
	switch {
	case len(text) > schema.MaxStatementBytes:
		return schema.Errorf(ErrLimit, "a statement of %d bytes exceeds the limit of %d MiB", len(text), schema.MaxStatementBytes>>20)
	case !utf8.ValidString(text):
		return schema.Errorf(ErrSyntax, "the statement is not UTF-8 text")
	default:
		return nil
	}
}

func addArguments(request *messages.QueryRequest, args []any) error {
	const usualBytes = 16
	request.Parameters = slices.Grow(request.Parameters, usualBytes*len(args))
	number := 0
	for _, arg := range args {
		if option, ok := arg.(QueryOption); ok {
			option(request)
			continue
		}
		number++
		value, err := mapping.FromGo(arg)
		if err != nil {
			return schema.Within(err, "parameter %d", number)
		}
		request.Parameters = schema.AppendValue(request.Parameters, value)
	}
	return nil
}

// finish runs a statement to its end.
func finish(rows *Rows, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	for rows.NextBatch() != nil {
	}
	return rows.RowsAffected(), rows.Err()
}
