package mysql

import (
	"errors"
	"math"
	"sync"

	wire "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/server"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/internal/pages"
	"github.com/troupe-db/troupe/schema"
)

// headerBytes is the room that a packet leaves for the library to fill in.
const headerBytes = 4

// errEnough stops a statement whose client wants no more rows.
var errEnough = errors.New("the client has all the rows that it wants")

// answer writes a statement's rows as they come, so that a slow client slows the query and costs no memory.
type answer struct {
	conn     *server.Conn
	headings headings
	binary   bool
	// room is how many more rows the client wants.
	room   int64
	result wire.Result
	*buffers
}

// buffers pass from one answer to the next, whatever its connection, so that an idle one holds none.
type buffers struct {
	pages  pages.Reader
	packet []byte
}

var spareBuffers = sync.Pool{New: func() any { return &buffers{packet: make([]byte, headerBytes)} }}

// newAnswer starts an answer, which must be finished.
func (c *connection) newAnswer(binary bool) *answer {
	a := &answer{conn: c.wire, headings: c.headings, binary: binary, room: math.MaxInt64, buffers: spareBuffers.Get().(*buffers)}
	if limit := c.variables.get(rowLimitVariable); !limit.IsNull() {
		a.room = limit.Int()
	}
	return a
}

func (a *answer) addPage(page *messages.Page) error {
	a.result.AffectedRows, a.result.InsertId = page.RowsAffected, uint64(page.FirstGeneratedId)
	if len(page.Heading) > 0 {
		if err := a.start(page.Heading); err != nil {
			return err
		}
	}
	if err := a.pages.EachRow(page, a.addRow); err != nil || page.Last {
		return err
	}
	return a.conn.Flush()
}

func (a *answer) start(heading []byte) error {
	fields, err := a.headings.fields(heading)
	if err != nil {
		return err
	}
	a.result.Resultset = &wire.Resultset{Fields: fields, Streaming: wire.StreamingSelect}
	return a.conn.WriteValue(&a.result)
}

func (a *answer) addRow(row schema.Row) error {
	if a.room <= 0 {
		return errEnough
	}
	a.room--
	if a.binary {
		a.packet = appendBinaryRow(a.packet[:headerBytes], a.result.Fields, row)
	} else {
		a.packet = appendTextRow(a.packet[:headerBytes], row)
	}
	return a.conn.WritePacket(a.packet)
}

// finish returns what makes the library end the rows, or acknowledge a statement that has none.
func (a *answer) finish() *wire.Result {
	spareBuffers.Put(a.buffers)
	if a.result.Resultset != nil {
		a.result.StreamingDone = true
	}
	return &a.result
}
