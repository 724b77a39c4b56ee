package specs_test

import (
	"context"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// wire speaks to one node with no client in between, so that no retry or prefetch hides what the node does.
type wire struct {
	*transport.Conn
	mutex   sync.Mutex
	cursors []*wireCursor
}

// wireCursor is one statement on a wire.
type wireCursor struct {
	wire  *wire
	id    uint64
	pages chan *messages.Page
}

func dialWire(address string) *wire {
	GinkgoHelper()
	w := &wire{}
	var err error
	w.Conn, err = transport.Dial(context.Background(), address, transport.DialConfig{Receive: func(message proto.Message) {
		if page, ok := message.(*messages.Page); ok {
			w.mutex.Lock()
			defer w.mutex.Unlock()
			w.cursors[page.Id-1].pages <- page
		}
	}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(w.Close)
	return w
}

func (w *wire) start(request *messages.QueryRequest) *wireCursor {
	GinkgoHelper()
	w.mutex.Lock()
	cursor := &wireCursor{wire: w, id: uint64(len(w.cursors) + 1), pages: make(chan *messages.Page, 4)}
	w.cursors = append(w.cursors, cursor)
	w.mutex.Unlock()
	request.Id = cursor.id
	Expect(w.Send(request)).To(Succeed())
	return cursor
}

// rows runs a statement, and returns each row as text.
func (w *wire) rows(text string, arguments ...int64) ([]string, error) {
	return w.rowsIn(0, text, arguments...)
}

func (w *wire) rowsIn(session uint64, text string, arguments ...int64) ([]string, error) {
	request := &messages.QueryRequest{Text: text, Session: session}
	for _, argument := range arguments {
		request.Parameters = schema.AppendValue(request.Parameters, schema.IntValue(argument))
	}
	return w.start(request).all()
}

func (w *wire) run(statements ...string) {
	GinkgoHelper()
	for _, text := range statements {
		Expect(w.rows(text)).Error().NotTo(HaveOccurred(), text)
	}
}

// page waits for the page that was last asked for.
func (c *wireCursor) page() (page *messages.Page) {
	GinkgoHelper()
	select {
	case page = <-c.pages:
	case <-time.After(harness.Patience):
		Fail("no page came")
	}
	return page
}

func (c *wireCursor) more() *wireCursor {
	GinkgoHelper()
	Expect(c.wire.Send(&messages.NextPage{Id: c.id})).To(Succeed())
	return c
}

func (c *wireCursor) cancel() {
	GinkgoHelper()
	Expect(c.wire.Send(&messages.CancelQuery{Id: c.id})).To(Succeed())
}

// all reads from the page that was last asked for to the end.
func (c *wireCursor) all() (rows []string, err error) {
	for ; ; c.more() {
		page := c.page()
		rows = append(rows, rowsOfPage(page)...)
		if page.Error != nil {
			return nil, page.Error.Err()
		}
		if page.Last {
			return rows, nil
		}
	}
}

func rowsOfPage(page *messages.Page) (rows []string) {
	GinkgoHelper()
	var batch schema.Batch
	if len(page.Batch) > 0 {
		Expect(batch.Unpack(page.Batch)).To(BeEmpty())
	}
	for i := range batch.Len {
		rows = append(rows, batch.Row(i, nil).String())
	}
	return rows
}
