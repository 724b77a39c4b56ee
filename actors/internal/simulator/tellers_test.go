package simulator

import (
	"errors"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/commit"
	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// transferBySQL makes a transfer as a session would: a search, perhaps with locks, and a statement for each write.
func (b *bank) transferBySQL(p *process) {
	if b.closing {
		return
	}
	moved, t := b.newTransfer(), p.driver.Begin(commit.Options{})
	search := statement{process: p, transaction: t, tables: []*schema.Table{b.accounts, b.reserve}, cares: func(row schema.Row) bool {
		return row[0].Int() == moved.from || row[0].Int() == moved.to
	}}
	b.readThenWrite(search, func(found contents) []*entries.Changes {
		balance := func(account int64) int64 { return found[b.tableOf(account).ID][account] }
		return []*entries.Changes{
			b.putting(b.tableOf(moved.from), moved.from, balance(moved.from)-moved.amount),
			b.putting(b.tableOf(moved.to), moved.to, balance(moved.to)+moved.amount),
			b.putting(b.journal, moved.id, moved.amount),
		}
	}, func(err error) { b.conclude(moved, err) })
}

// changeGuard puts a guard on duty if there is none, and otherwise relieves whoever is, now and then by truncating.
func (b *bank) changeGuard(p *process) {
	if b.closing {
		return
	}
	t, changes := p.driver.Begin(commit.Options{Autocommit: true}), entries.NewChanges(b.duty, b.partitions)
	if b.chance(0.1) {
		changes.Truncate()
		b.writeAndCommit(t, []*entries.Changes{changes}, func(error) {})
		return
	}
	b.readThenWrite(statement{process: p, transaction: t, tables: []*schema.Table{b.duty}}, func(found contents) []*entries.Changes {
		if len(found[b.duty.ID]) == 0 {
			return []*entries.Changes{b.putting(b.duty, b.random.Int64N(1000), 0)}
		}
		for _, guard := range slices.Sorted(maps.Keys(found[b.duty.ID])) {
			b.must(changes.Delete(schema.Row{schema.IntValue(guard)}))
		}
		return []*entries.Changes{changes}
	}, func(error) {})
}

func (b *bank) putting(table *schema.Table, key, value int64) *entries.Changes {
	changes := entries.NewChanges(table, b.partitions)
	b.must(changes.Put(pair(key, value)))
	return changes
}

func (b *bank) readThenWrite(search statement, decide func(contents) []*entries.Changes, done func(error)) {
	write := func(found contents, err error) {
		if err != nil {
			search.transaction.Abort(err)
			done(schema.CodeConflict) // Whatever failed, nothing was written.
			return
		}
		search.after(b.upTo(100*time.Millisecond), func() { b.writeAndCommit(search.transaction, decide(found), done) })
	}
	if b.chance(0.3) {
		search.runLocking(write)
	} else {
		search.run(false, write)
	}
}

func (b *bank) writeAndCommit(t *commit.Transaction, statements []*entries.Changes, done func(error)) {
	if len(statements) == 0 {
		t.Commit(done)
		return
	}
	t.Write(statements[0], func(err error) {
		if err != nil {
			t.Abort(err)
			done(err)
			return
		}
		b.writeAndCommit(t, statements[1:], done)
	})
}

// teller is a client. It makes transfers by key as the Go client does, and takes seats.
type teller struct {
	*bank
	caller           caller
	origin, sequence uint64
	busy             bool

	lastID   uint64
	awaiting func(proto.Message)
}

func newTeller(b *bank) *teller {
	t := &teller{bank: b, origin: b.random.Uint64() | 1}
	t.caller = caller{atClient, func(reply proto.Message) {
		if reply.(interface{ GetId() uint64 }).GetId() == t.lastID {
			t.awaiting(reply)
		}
	}}
	t.after(300*time.Millisecond, t.next)
	return t
}

func (t *teller) next() {
	t.lastID++
	t.sequence++
	if t.busy = false; t.closing && t.sequence > 1 && slices.ContainsFunc(t.transfers, func(t *transfer) bool { return t.outcome == committed }) {
		return
	}
	t.busy = true
	t.after(t.upTo(200*time.Millisecond), pick(t.world, []func(){t.transferByKey, t.transferByKey, t.takeSeat}))
}

// ask sends a request until take accepts a reply.
func (t *teller) ask(send func(id uint64), take func(proto.Message)) {
	t.lastID++
	t.awaiting = take
	var try func()
	id := t.lastID
	try = func() {
		if t.lastID == id && !t.ruined() {
			send(id)
			t.after(requestTimeout+t.upTo(requestTimeout), try)
		}
	}
	try()
}

func (t *teller) toPartition(partition uint32, request proto.Message) {
	if len(t.placement.Map.Partitions) > 0 {
		t.request(atClient, &t.caller, t.placement.Map, int(partition), request)
	}
}

func (t *teller) toAnyNode(request *messages.TxRequest) {
	if p := pick(t.world, t.nodes).process; p != nil {
		p.receive(atClient, func() { p.driver.Handle(&t.caller, proto.Clone(request)) })
	}
}

func (t *teller) putRequest(table *schema.Table, key, value int64) *messages.KeyRequest {
	row := pair(key, value)
	return &messages.KeyRequest{
		Operation: messages.KeyRequest_PUT, Partition: uint32(table.Partition(row, t.partitions)),
		Table: uint32(table.ID), TableVersion: table.Version, Rows: table.Pack(nil, row),
	}
}

func (t *teller) transferByKey() {
	moved, locking := t.newTransfer(), t.chance(0.3)
	request := &messages.TxRequest{
		Action:      messages.TxRequest_COMMIT,
		Transaction: &messages.Transaction{Origin: t.origin, Sequence: t.sequence, SettledBelow: t.sequence, Born: uint64(t.now)},
	}
	t.adjust(request, moved.from, -moved.amount, locking, func() {
		t.adjust(request, moved.to, moved.amount, locking, func() {
			request.Requests = append(request.Requests, t.putRequest(t.journal, moved.id, moved.amount))
			t.commit(request, moved)
		})
	})
}

// adjust reads an account, and adds that read and a new balance to a transaction.
func (t *teller) adjust(request *messages.TxRequest, account, by int64, locking bool, then func()) {
	table, row := t.tableOf(account), pair(account, 0)
	partition, key := uint32(table.Partition(row, t.partitions)), table.PackKey(nil, row)
	t.ask(func(id uint64) {
		read := &messages.TxRead{Id: id, Partition: partition, Table: uint32(table.ID), TableVersion: table.Version, Keys: key, Holding: len(request.Seen) > 0}
		if locking {
			read.LockFor = request.Transaction
		}
		t.toPartition(partition, read)
	}, func(message proto.Message) {
		reply := message.(*messages.TxReadReply)
		if locking = locking && reply.Error == nil; reply.Error != nil {
			return
		}
		if len(reply.Rows) > 0 {
			_, err := table.Unpack(reply.Rows, row, nil)
			t.must(err)
		}
		if locking {
			request.Partitions = append(request.Partitions, partition)
		}
		request.Seen = append(request.Seen, &messages.Seen{Partition: partition, Table: uint32(table.ID), TableVersion: table.Version, Key: key, Fingerprint: reply.Fingerprints[0]})
		request.Requests = append(request.Requests, t.putRequest(table, account, row[1].Int()+by))
		then()
	})
}

// commit is sent once, as over a connection. After that the teller can only ask how it ended.
func (t *teller) commit(request *messages.TxRequest, moved *transfer) {
	sent := false
	t.ask(func(id uint64) {
		if sent && t.chance(0.3) {
			t.next() // Its context has ended, and the outcome stays unknown.
		} else if sent {
			t.toAnyNode(&messages.TxRequest{Id: id, Action: messages.TxRequest_RESOLVE, Transaction: request.Transaction, Partitions: []uint32{request.Requests[0].Partition}})
		} else if p := pick(t.world, t.nodes).process; p != nil {
			request.Id = id
			t.after(t.latency(), func() { p.do(func() { p.driver.Handle(&t.caller, request) }) })
		}
		sent = true
	}, func(message proto.Message) {
		if err := message.(*messages.TxReply).Error.Err(); !errors.Is(err, schema.CodeOutcomeUnknown) {
			t.conclude(moved, err)
			t.next()
		}
	})
}

func (t *teller) takeSeat() {
	request := t.putRequest(t.seats, t.random.Int64N(4), t.random.Int64N(4))
	if t.chance(0.3) {
		request.Operation = messages.KeyRequest_DELETE
	}
	request.Client, request.Sequence, request.SettledBelow = t.origin-1, t.sequence, t.sequence
	t.ask(func(id uint64) {
		request.Id = id
		t.toPartition(request.Partition, request)
	}, func(message proto.Message) {
		if err := message.(*messages.KeyReply).Error.Err(); err == nil || errors.Is(err, schema.CodeDuplicateKey) {
			t.next()
		}
	})
}
