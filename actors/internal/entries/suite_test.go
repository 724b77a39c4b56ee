package entries_test

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

func TestEntries(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Entries")
}

// rig is the only partition of a cluster, with a backup that applies each record as it is logged.
type rig struct {
	*entries.Machine
	backup  *entries.Machine
	clock   *clock.Clock
	catalog *schema.Catalog
	full    bool
	logged  [][]byte
	// sent holds what went to other partitions and to the node's driver.
	sent     []proto.Message
	sequence uint64
}

// answer is where a request's reply arrives. It stays empty while the request waits.
type answer[T proto.Message] struct{ reply T }

func (a *answer[T]) take(reply proto.Message) { a.reply = reply.(T) }

func newRig(definitions ...string) *rig {
	r := &rig{clock: clock.New(time.Now), catalog: &schema.Catalog{}}
	r.Machine, r.backup = r.newCopy(), r.newCopy()
	r.Lead()
	for _, definition := range definitions {
		r.define(definition)
	}
	return r
}

func (r *rig) newCopy() *entries.Machine {
	return entries.New(entries.Config{Clock: r.clock, Host: r, Full: func() bool { return r.full }})
}

func (r *rig) Append(record []byte) {
	r.logged = append(r.logged, slices.Clone(record))
	Expect(r.backup.Apply(slices.Clone(record))).To(Succeed())
}

func (r *rig) Reply(to any, reply proto.Message)     { to.(interface{ take(proto.Message) }).take(reply) }
func (r *rig) Send(_ int, message proto.Message)     { r.sent = append(r.sent, message) }
func (r *rig) Delegate(_ any, message proto.Message) { r.sent = append(r.sent, message) }
func (r *rig) Position() (epoch, sequence uint64)    { return 1, uint64(len(r.logged)) }
func (r *rig) Serving() bool                         { return true }
func (r *rig) Ceiling() schema.Version               { return schema.Latest }
func (r *rig) Partitions() int                       { return 1 }

// failOver promotes the backup, and builds it a new one from an export.
func (r *rig) failOver() {
	r.Follow()
	r.Machine, r.backup = r.backup, r.newCopy()
	export := r.Export()
	defer export.Close()
	for last := false; !last; {
		var chunk []byte
		chunk, last = export.Next()
		Expect(r.backup.Import(chunk)).To(Succeed())
	}
	r.Lead()
}

func (r *rig) define(text string) {
	GinkgoHelper()
	statement, err := sql.Bind(text, sql.Context{Catalog: r.catalog})
	Expect(err).NotTo(HaveOccurred())
	r.catalog, err = r.catalog.Apply(statement.(*sql.Define).Edit)
	Expect(err).NotTo(HaveOccurred())
	r.SetCatalog(r.catalog)
}

func (r *rig) tick(duration time.Duration) {
	for range duration / entries.TickInterval {
		r.Tick()
	}
}

// table is the one called t.
func (r *rig) table() *schema.Table { return r.catalog.TableNamed(schema.PublicSchema, "t") }

// row is the leading columns of a row of t: ints, strings, nil, or skip for a column not named.
type row []any

var skip = struct{}{}

func (r *rig) pack(rows ...row) (packed []byte) {
	for _, row := range rows {
		for position, field := range row {
			var value schema.Value
			switch field := field.(type) {
			case int:
				value = schema.IntValue(int64(field))
			case string:
				value = schema.StringValue(field)
			case struct{}:
				continue
			}
			packed = schema.AppendField(packed, r.table().Columns[position].ID, value)
		}
		packed = schema.EndRow(packed)
	}
	return packed
}

func (r *rig) unpack(packed []byte) (rows []row) {
	for values := make(schema.Row, len(r.table().Columns)); len(packed) > 0; {
		var err error
		packed, err = r.table().Unpack(packed, values, nil)
		Expect(err).NotTo(HaveOccurred())
		fields := make(row, len(values))
		for i, value := range values {
			if value.Kind().IsInteger() {
				fields[i] = int(value.Int())
			} else if !value.IsNull() {
				fields[i] = value.Text()
			}
		}
		rows = append(rows, fields)
	}
	return rows
}

func (r *rig) request(operation messages.KeyRequest_Operation, rows ...row) *messages.KeyRequest {
	r.sequence++
	return &messages.KeyRequest{
		Operation: operation, Table: uint32(r.table().ID), TableVersion: r.table().Version,
		Rows: r.pack(rows...), Client: 1, Sequence: r.sequence,
	}
}

func (r *rig) send(request *messages.KeyRequest) *answer[*messages.KeyReply] {
	a := &answer[*messages.KeyReply]{}
	r.Handle(a, request)
	return a
}

// do runs a request that must not wait.
func (r *rig) do(operation messages.KeyRequest_Operation, rows ...row) (count int, err error) {
	GinkgoHelper()
	reply := r.send(r.request(operation, rows...)).reply
	Expect(reply).NotTo(BeNil(), "the request is waiting")
	return int(reply.Count), reply.Error.Err()
}

func (r *rig) put(rows ...row) error {
	GinkgoHelper()
	_, err := r.do(messages.KeyRequest_PUT, rows...)
	return err
}

func (r *rig) get(keys ...int) []row {
	GinkgoHelper()
	request := r.request(messages.KeyRequest_GET)
	for _, key := range keys {
		request.Rows = append(request.Rows, r.pack(row{key})...)
	}
	reply := r.send(request).reply
	Expect(reply).NotTo(BeNil(), "the get is waiting")
	Expect(reply.Error.Err()).To(Succeed())
	return r.unpack(reply.Rows)
}

// silentHost drops records and replies, so that only the machine's own work is measured.
type silentHost struct{ *rig }

func (silentHost) Append([]byte)            {}
func (silentHost) Reply(any, proto.Message) {}

// quiet returns an empty primary with the rig's tables, on a silentHost.
func (r *rig) quiet() *entries.Machine {
	machine := entries.New(entries.Config{Clock: r.clock, Host: silentHost{r}})
	machine.Lead()
	machine.SetCatalog(r.catalog)
	return machine
}
