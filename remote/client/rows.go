package client

import (
	"context"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// mostPagesAhead hides the round trip from a reader that is quicker than it.
const mostPagesAhead = 4

// Column describes one column of a result.
type Column struct {
	Name    string
	Type    schema.Type
	NotNull bool
}

// Rows is a statement's result. While one page is read, the next is on its way. It is for one goroutine.
type Rows struct {
	ctx context.Context
	// call is nil once the statement holds nothing in the cluster.
	call *call
	// unwatch stops cancelling the statement when ctx ends.
	unwatch func() bool
	err     error
	// pages counts those received, and owed those asked for since.
	pages, owed int

	heading  []byte
	routing  []uint32
	affected int64
	firstID  int64
	trace    *messages.Trace
	// ofObjects is set for OQL, in which a string is the same whether or not it came out of a document.
	ofObjects bool
	// snapshot is the version that a TableCommand reads.
	snapshot uint64

	batch schema.Batch
	// spare is where batch's vectors go back to at the end; nil once the caller has had a look at them.
	spare *schema.Batch
	// next is the first row of batch not yet given out.
	next    int
	row     schema.Row
	scanner mapping.Scanner
}

// spareBatches saves a small result from allocating its vectors, which costs more than reading them.
var spareBatches = sync.Pool{New: func() any { return new(schema.Batch) }}

func newRows(ctx context.Context, c *call) *Rows {
	spare := spareBatches.Get().(*schema.Batch)
	return &Rows{ctx: ctx, call: c, batch: schema.Batch{Columns: spare.Columns}, spare: spare}
}

// Columns describes the result; it is empty for a statement that has none.
func (r *Rows) Columns() []Column {
	var heading messages.Heading
	if proto.Unmarshal(r.heading, &heading) != nil {
		return nil
	}
	columns := make([]Column, len(heading.Columns))
	for i, column := range heading.Columns {
		columns[i] = Column{Name: column.Name, Type: column.Type.Type(), NotNull: column.NotNull}
	}
	return columns
}

// Next moves to the next row. When it returns false the rows are closed, and Err says whether all were read.
func (r *Rows) Next() bool {
	if !r.fill() {
		return false
	}
	r.next++
	return true
}

// NextBatch returns the next page as columns, or nil where Next would return
// false. It is the fastest way to read many rows, and is valid until the next call.
func (r *Rows) NextBatch() *schema.Batch {
	if r.next > 0 {
		r.next = r.batch.Len
	}
	if !r.fill() {
		return nil
	}
	r.next, r.spare = r.batch.Len, nil
	return &r.batch
}

// Scan stores the current row's columns where the targets point; a nil target skips its column.
func (r *Rows) Scan(targets ...any) error {
	switch {
	case r.next == 0:
		return schema.Errorf(ErrNoRows, "there is no current row; call Next first")
	case len(targets) != len(r.batch.Columns):
		return schema.Errorf(ErrTypeMismatch, "the row has %d columns, but Scan got %d targets", len(r.batch.Columns), len(targets))
	}
	for i, target := range targets {
		column := r.batch.Columns[i]
		if r.scanner.Scan(column, r.next-1, target) {
			continue
		}
		if err := mapping.Scan(r.plain(column.Value(r.next-1)), target); err != nil {
			return r.inColumn(i, err)
		}
	}
	return nil
}

func (r *Rows) plain(value schema.Value) schema.Value {
	if r.ofObjects {
		return value.Unwrap()
	}
	return value
}

func (r *Rows) names() (names []string) {
	for _, column := range r.Columns() {
		names = append(names, column.Name)
	}
	return names
}

func (r *Rows) inColumn(i int, err error) error {
	if columns := r.Columns(); i < len(columns) {
		return schema.Within(err, "column %s", columns[i].Name)
	}
	return err
}

// Values returns the current row as plain Go values, of the types that Scan gives an *any.
func (r *Rows) Values() []any {
	values := make([]any, 0, len(r.batch.Columns))
	for _, value := range r.Row() {
		values = append(values, mapping.ToGo(value))
	}
	return values
}

// Row returns the current row as SQL values, in a slice that the next call reuses.
func (r *Rows) Row() schema.Row {
	if r.next == 0 {
		return nil
	}
	r.row, r.spare = r.batch.Row(r.next-1, r.row), nil
	for i := 0; r.ofObjects && i < len(r.row); i++ {
		r.row[i] = r.plain(r.row[i])
	}
	return r.row
}

// RowsAffected is how many rows a write changed, once Next has returned false.
func (r *Rows) RowsAffected() int64 { return r.affected }

// FirstGeneratedID is the first of the consecutive ids that an INSERT generated, or 0, once Next has returned false.
func (r *Rows) FirstGeneratedID() int64 { return r.firstID }

// Err is the error that ended the rows early, if any.
func (r *Rows) Err() error { return r.err }

// Close frees the statement on every node, and returns Err. It is safe to call again.
func (r *Rows) Close() error {
	r.abandon(r.err)
	return r.err
}

// fill makes sure that batch has a row to give out.
func (r *Rows) fill() bool {
	for r.next == r.batch.Len {
		r.next, r.batch.Len = 0, 0
		if r.call == nil {
			r.recycle()
			return false
		}
		page, err := await[*messages.Page](r.ctx, r.call)
		if err == nil && r.ctx.Err() != nil {
			err = schema.AsError(r.ctx.Err())
		}
		if err != nil {
			r.abandon(err)
			return false
		}
		r.accept(page)
	}
	return true
}

func (r *Rows) accept(page *messages.Page) {
	r.pages, r.owed = r.pages+1, max(r.owed-1, 0)
	if err := page.Error.Err(); err != nil {
		// A request past the end may be refused just before the last page is sent. If the
		// result has really been given up, every request that is owed is refused.
		if r.owed == 0 || schema.CodeOf(err) != schema.CodeUnknownCursor {
			r.end(err)
		}
		return
	}
	if r.heading == nil {
		r.heading, r.snapshot = page.Heading, page.Snapshot
	}
	r.routing, r.affected, r.trace = page.RoutingParameters, int64(page.RowsAffected), page.Trace
	r.firstID = page.FirstGeneratedId
	if page.Last {
		r.end(nil)
	} else {
		r.prefetch()
	}
	if len(page.Batch) == 0 {
		return
	}
	if _, err := r.batch.Unpack(page.Batch); err != nil {
		r.abandon(schema.Errorf(schema.CodeProtocol, "a page of the result is malformed"))
	}
}

func (r *Rows) prefetch() {
	conn, id := r.call.link.conn, r.call.id
	if r.unwatch == nil && r.ctx.Done() != nil {
		r.unwatch = context.AfterFunc(r.ctx, func() { _ = conn.Send(&messages.CancelQuery{Id: id}) })
	}
	// Only a reader that has shown its appetite gets more than one page ahead.
	const pagesAStep = 8
	for ; r.owed < min(1+r.pages/pagesAStep, mostPagesAhead); r.owed++ {
		_ = conn.SendAmong(1, &messages.NextPage{Id: id}) // a lost link shows when the page is awaited
	}
}

// abandon drops the rows not yet read, and cancels the statement if it still runs.
func (r *Rows) abandon(err error) {
	if r.call != nil {
		_ = r.call.send(&messages.CancelQuery{Id: r.call.id}) // a lost link has freed it already
	}
	r.next, r.batch.Len = 0, 0
	r.end(err)
	r.recycle()
}

func (r *Rows) recycle() {
	if r.spare != nil {
		*r.spare, r.batch = r.batch, schema.Batch{}
		r.spare.Reset()
		spareBatches.Put(r.spare)
		r.spare = nil
	}
}

func (r *Rows) end(err error) {
	if r.call != nil {
		r.call.end()
	}
	if r.unwatch != nil {
		r.unwatch()
	}
	r.call, r.unwatch, r.err = nil, nil, err
}

// Row is the first row of a result, or the error that came instead.
type Row struct {
	rows *Rows
	err  error
}

// Scan is Rows.Scan. It fails with ErrNoRows if the result is empty.
func (r Row) Scan(targets ...any) error {
	if r.err != nil {
		return r.err
	}
	defer r.rows.Close()
	switch {
	case r.rows.Next():
		return r.rows.Scan(targets...)
	case r.rows.err != nil:
		return r.rows.err
	default:
		return schema.Errorf(ErrNoRows, "the query returned no row")
	}
}
