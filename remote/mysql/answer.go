package mysql

import (
	"errors"

	wire "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/server"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/internal/pages"
	"github.com/troupe-db/troupe/schema"
)

// headerBytes is the room that a packet leaves for the library to fill in.
const headerBytes = 4

// errEnough stops a statement whose client wants no more rows.
var errEnough = errors.New("the client has all the rows that it wants")

func newPacket() []byte { return make([]byte, headerBytes, 256) }

// answer writes a statement's rows as they come, so that a slow client slows the query and costs no memory.
type answer struct {
	conn   *server.Conn
	binary bool
	// room is how many more rows the client wants.
	room   int64
	result wire.Result

	batch  schema.Batch
	packet []byte
}

func (a *answer) addPage(page *messages.Page) error {
	a.result.AffectedRows, a.result.InsertId = page.RowsAffected, uint64(page.FirstGeneratedId)
	if len(page.Heading) > 0 {
		var heading messages.Heading
		if err := proto.Unmarshal(page.Heading, &heading); err != nil {
			return err
		}
		if err := a.start(heading.Columns); err != nil {
			return err
		}
	}
	if err := pages.EachRow(page, &a.batch, a.addRow); err != nil || page.Last {
		return err
	}
	return a.conn.Flush()
}

func (a *answer) start(columns []*messages.ResultColumn) error {
	a.packet = newPacket()
	a.result.Resultset = &wire.Resultset{Fields: fieldsOf(columns), Streaming: wire.StreamingSelect}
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
	if a.result.Resultset != nil {
		a.result.StreamingDone = true
	}
	return &a.result
}
