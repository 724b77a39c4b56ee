package coordinator

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// pageBytes ends a page early, so that it fits a frame however long its rows are.
const pageBytes = 2 << 20

// pager cuts a result into pages and sends each when the client asks for it.
// It holds a full page back until it knows whether more follows.
type pager struct {
	call *call
	// beforeWaiting is called whenever the client, and not the cluster, is about to be waited for.
	beforeWaiting func()
	heading       []byte
	// snapshot is the version that the statement reads.
	snapshot uint64
	// started says that the client has had a page, so that the statement cannot start again.
	started bool

	// wanted counts the pages that the client has asked for and not had.
	wanted atomic.Int64
	asked  chan struct{}

	page      *schema.Batch
	size      int
	selection []int32
}

func newPager(call *call) *pager {
	p := &pager{call: call, asked: make(chan struct{}, 1)}
	p.wanted.Store(1)
	return p
}

// demand may be called from any goroutine.
func (p *pager) demand() {
	p.wanted.Add(1)
	select {
	case p.asked <- struct{}{}:
	default:
	}
}

func resultColumns(columns []sql.Column) (described []*messages.ResultColumn) {
	for _, column := range columns {
		name := strings.ToValidUTF8(column.Name, "?")
		described = append(described, &messages.ResultColumn{Name: name, Type: messages.FromType(column.Type)})
	}
	return described
}

func headingOf(columns ...sql.Column) []byte {
	encoded, _ := proto.Marshal(&messages.Heading{Columns: resultColumns(columns)}) // It fails only for text that is not UTF-8.
	return encoded
}

// restart forgets the rows of an attempt that failed before its first page.
func (p *pager) restart(heading []byte) {
	p.heading, p.page, p.size = heading, nil, 0
}

func (p *pager) add(ctx context.Context, batch *schema.Batch) error {
	if p.page == nil {
		p.page = schema.NewBatch(batch.Types())
	}
	for next := 0; next < batch.Len; {
		if p.page.Len >= p.call.pageRows() || p.size >= pageBytes {
			if err := p.send(ctx, &messages.Page{}); err != nil {
				return err
			}
		}
		next = p.fill(batch, next)
	}
	return nil
}

// fill moves rows to the page, from the one given until it is full, and returns the first that is left.
func (p *pager) fill(batch *schema.Batch, row int) int {
	end := min(batch.Len, row+p.call.pageRows()-p.page.Len)
	p.selection = p.selection[:0]
	for ; row < end && p.size < pageBytes; row++ {
		p.selection = append(p.selection, int32(row))
		for _, column := range batch.Columns {
			p.size += 8
			if column.Type.Kind.IsBytes() {
				p.size += int(column.Span(row).Len)
			}
		}
	}
	p.page.AppendRows(batch, p.selection)
	return row
}

func (p *pager) send(ctx context.Context, page *messages.Page) error {
	if err := p.awaitDemand(ctx); err != nil {
		return err
	}
	if err := p.complete(page); err != nil {
		return err
	}
	p.wanted.Add(-1)
	p.call.connection.reply(p.call.client, page)
	return nil
}

// complete puts the waiting rows in a page.
func (p *pager) complete(page *messages.Page) error {
	page.Id = p.call.request.Id
	if p.size > schema.MaxResultRowBytes {
		return schema.Errorf(schema.CodeLimit, "a row of a result may take at most %d bytes", schema.MaxResultRowBytes)
	}
	if !p.started {
		p.started, page.Heading, page.Snapshot = true, p.heading, p.snapshot
	}
	if p.page != nil && p.page.Len > 0 {
		page.Batch, p.size = fragment.Pack(p.page), 0
		p.page.Reset()
	}
	return nil
}

// awaitDemand returns when the client wants a page, and fails if it wants none for too long.
func (p *pager) awaitDemand(ctx context.Context) error {
	if p.wanted.Load() > 0 {
		return nil
	}
	if p.beforeWaiting != nil {
		p.beforeWaiting()
	}
	idle := p.call.service.config.CursorIdle
	expiry := time.NewTimer(idle)
	defer expiry.Stop()
	for p.wanted.Load() == 0 {
		select {
		case <-p.asked:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-expiry.C:
			return schema.Errorf(schema.CodeUnknownCursor, "the result went unread for %v", idle)
		}
	}
	return nil
}
