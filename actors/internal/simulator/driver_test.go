package simulator

import (
	"maps"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/commit"
	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/actors/internal/keeper"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// fragmentTimeout is when a statement gives up on a partition, as it would on a broken link.
const fragmentTimeout = time.Second

// driverNetwork is a process as its commit driver sees it.
type driverNetwork struct {
	*process
	self *caller
}

func (p *process) startDriver() {
	network := driverNetwork{process: p, self: &caller{place: p.number}}
	p.driver = commit.NewDriver(network, p.clock, p.world.random.Uint64()|1)
	network.self.receive = func(reply proto.Message) { p.do(func() { p.driver.Handle(nil, reply) }) }
	p.every(commit.TickInterval, p.driver.Tick)
}

func (p *process) Delegate(sender any, message proto.Message) {
	p.after(0, func() { p.driver.Handle(sender, message) })
}

func (n driverNetwork) ToPartition(partition int, message proto.Message) {
	if step, ok := message.(*messages.Step); ok && n.world.sabotage.unvalidatedReads {
		step.Seen = nil
	}
	n.world.request(n.number, n.self, n.clusterMap, partition, message)
}

func (n driverNetwork) ToCopy(member *messages.Member, partition int, message proto.Message) {
	if peer := n.world.process(member.Id); peer != nil {
		peer.receive(n.number, func() { peer.turn(partition, func(k *keeper.Keeper) { k.Handle(n.self, message) }) })
	}
}

func (n driverNetwork) ToNode(member *messages.Member, message proto.Message) {
	if peer := n.world.process(member.Id); peer != nil {
		peer.receive(n.number, func() { peer.driver.Handle(n.self, message) })
	}
}

func (n driverNetwork) Reply(to any, reply proto.Message) { n.Answer(to, reply) }

// contents maps each table read to its values by key.
type contents map[schema.TableID]map[int64]int64

// statement reads whole tables in a transaction, as a query's fragments would.
type statement struct {
	*process
	transaction *commit.Transaction
	tables      []*schema.Table
	// cares picks the rows on which the statement's outcome depends.
	cares func(schema.Row) bool
}

func (s statement) run(rehearsal bool, done func(contents, error)) {
	var scope commit.Scope
	for _, table := range s.tables {
		if table.Replicated {
			scope.Replicated = append(scope.Replicated, table.ID)
		}
	}
	s.transaction.StartRead(scope, rehearsal, func(snapshot *messages.Snapshot, err error) {
		var once sync.Once
		found, pending := contents{}, s.world.partitions+1
		finish := func(err error) {
			once.Do(func() {
				s.transaction.EndRead()
				done(found, err)
			})
		}
		if err != nil {
			finish(err)
			return
		}
		s.after(fragmentTimeout, func() { finish(schema.CodeNodeLost) })
		for _, table := range s.tables {
			found[table.ID] = map[int64]int64{}
		}
		for partition := range pending {
			arrived := sync.OnceFunc(func() { pending-- })
			s.fragment(partition, snapshot, func(part contents, err error) {
				for id, rows := range part {
					maps.Copy(found[id], rows)
				}
				if arrived(); err != nil || pending == 0 {
					finish(err)
				}
			})
		}
	})
}

// runLocking is run for a statement that locks what it reads.
func (s statement) runLocking(done func(contents, error)) {
	s.run(true, func(_ contents, err error) {
		if err != nil {
			done(nil, err)
			return
		}
		s.transaction.Lock(nil, func(err error) {
			if err != nil {
				done(nil, err)
				return
			}
			s.run(false, done)
		})
	})
}

func (s statement) fragment(partition int, snapshot *messages.Snapshot, done func(contents, error)) {
	var tables []*schema.Table
	var ids []schema.TableID
	for _, table := range s.tables {
		if table.Replicated == (partition == s.world.partitions) {
			tables, ids = append(tables, table), append(ids, table.ID)
		}
	}
	if len(tables) == 0 {
		done(nil, nil)
		return
	}
	member := s.clusterMap.Primary(partition)
	if former := s.clusterMap.FormerPrimary(s.transaction.PinnedMap(), partition); former != nil {
		member = former
	}
	host := s.world.process(member.GetId())
	if host == nil {
		return
	}
	answer := func(found contents, err error) { s.receive(host.number, func() { done(found, err) }) }
	read := func(k *keeper.Keeper) {
		if sealed := k.Sealed(schema.Version(snapshot.At)); sealed != nil && !snapshot.Tracked {
			if reader, err := sealed.Shared(snapshot); err == nil {
				answer(s.scan(reader, tables), nil)
			}
			return
		}
		machine, err := k.Entries()
		if err != nil {
			answer(nil, err)
			return
		}
		machine.Read(snapshot, ids, func(reader *entries.Reader, err error) {
			if err != nil {
				answer(nil, err)
				return
			}
			reader.Keep()
			k.Settle(func(unsafe error) {
				// The scan itself comes a little later, with writes going on meanwhile.
				host.after(host.world.latency(), func() {
					defer reader.Close()
					answer(s.scan(reader, tables), unsafe)
				})
			})
		})
	}
	host.receive(s.number, func() { host.turn(partition, read) })
}

func (s statement) scan(reader *entries.Reader, tables []*schema.Table) contents {
	found := contents{}
	for _, table := range tables {
		if !s.world.sabotage.unvalidatedScans {
			reader.NoteScan(table, s.cares)
		}
		found[table.ID] = map[int64]int64{}
		var cursor store.Cursor
		batch := schema.NewBatch(table.Types())
		s.world.must(cursor.Scan(reader.View, table))
		for block, err := cursor.Next(); block != nil || err != nil; block, err = cursor.Next() {
			s.world.must(err)
			for position, vector := range batch.Columns {
				s.world.must(block.Column(table.Columns[position].ID, vector))
			}
			for i := range block.Len() {
				key := batch.Columns[0].Value(i)
				if table.Owner != 0 {
					key = schema.IntValue(int64(key.Hash())) // Claims are only counted.
				}
				found[table.ID][key.Int()] = batch.Columns[1].Value(i).Int()
			}
		}
		cursor.Close()
	}
	return found
}

func (w *world) must(err error) {
	if err != nil {
		panic(err)
	}
}
