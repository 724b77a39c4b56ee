package simulator

import (
	"errors"
	"math"
	"time"

	"github.com/anishathalye/porcupine"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	keyCount       = 4
	requestTimeout = 300 * time.Millisecond
)

var errNotLinearizable = errors.New("the history is not linearizable")

var _ = Describe("Operations on keys", func() {
	It("are linearizable, and applied once, under every fault", func() {
		forSeeds(1, 30, keyScenario)
	})

	It("stay so for thousands of seeds", Label("norace"), func() {
		forSeeds(31, 2000, keyScenario)
	})

	It("stay so for a hundred thousand", Label("long"), func() {
		forSeeds(2001, 100_000, keyScenario)
	})

	It("happen the same way whenever a seed is replayed", func() {
		first, second := newWorld(7), newWorld(7)
		Expect(keyScenario(first)).To(Succeed())
		Expect(keyScenario(second)).To(Succeed())
		Expect(second.random.Uint64()).To(Equal(first.random.Uint64()))
	})

	DescribeTable("are caught out when a safeguard is broken", Label("norace"), func(broken sabotage) {
		var err error
		for seed := uint64(1); seed <= 1000 && !errors.Is(err, errNotLinearizable); seed++ {
			w := newWorld(seed)
			w.sabotage = broken
			err = keyScenario(w)
		}
		Expect(err).To(MatchError(errNotLinearizable))
	},
		Entry("the lease that fences a deposed primary", sabotage{endlessLeases: true}),
		Entry("the backup's acknowledgement", sabotage{forgedAcks: true}),
		Entry("the wait for the disk", sabotage{earlySyncs: true}),
	)
})

// keyScenario has clients work on a few keys during a storm, and read them all after it.
func keyScenario(w *world) error {
	load := &keyLoad{world: w, tables: []*schema.Table{w.define("spread", false), w.define("everywhere", true)}}
	for id := range 3 {
		c := &keyClient{keyLoad: load, id: id, sequences: make([]uint64, w.partitions+1), view: w.placement.Map}
		c.caller = caller{atClient, c.receive}
		if id == 0 {
			c.caller.place = atBystander
		}
		load.clients = append(load.clients, c)
		c.next()
	}
	w.storm()
	load.closing = true
	return errors.Join(w.calm(load.finished), load.check())
}

type keyLoad struct {
	*world
	tables  []*schema.Table
	clients []*keyClient
	history []porcupine.Operation
	closing bool
}

// keyCall is an operation's input. Values are unique, and 0 stands for no entry.
type keyCall struct {
	operation  messages.KeyRequest_Operation
	key, value int64
}

// keyClient makes one call at a time, and sends it again until it is answered.
type keyClient struct {
	*keyLoad
	caller    caller
	id        int
	sequences []uint64
	// view is refreshed only after trouble, so a client may well stay with a deposed primary.
	view *messages.ClusterMap

	calls, lastReads int
	call             keyCall
	calledAt         time.Duration
	request          *messages.KeyRequest
}

func (l *keyLoad) finished() bool {
	for _, c := range l.clients {
		if c.request != nil && !l.perished(int(c.request.Partition)) || c.request == nil && c.lastReads < keyCount {
			return false
		}
	}
	return true
}

func (c *keyClient) next() {
	c.calls++
	c.call = keyCall{messages.KeyRequest_GET, c.random.Int64N(keyCount), int64(c.id*1_000_000 + c.calls)}
	switch {
	case c.lastReads == keyCount:
		return
	case c.closing:
		c.call.key = int64(c.lastReads)
		c.lastReads++
	case c.caller.place == atBystander:
		c.call.key = int64(c.calls / 50 % keyCount) // it only reads, and keeps to one key for long
	case c.chance(0.7):
		c.call.operation = pick(c.world, []messages.KeyRequest_Operation{
			messages.KeyRequest_GET_AND_PUT, messages.KeyRequest_GET_AND_PUT, messages.KeyRequest_PUT_IF_ABSENT, messages.KeyRequest_DELETE,
		})
	}
	table, row := c.tables[c.call.key/(keyCount-1)], schema.Row{schema.IntValue(c.call.key), schema.IntValue(c.call.value)}
	partition := table.Partition(row, c.partitions)
	c.calledAt, c.request = c.now, &messages.KeyRequest{
		Id: uint64(c.calls), Operation: c.call.operation, Partition: uint32(partition),
		Table: uint32(table.ID), TableVersion: table.Version, Rows: table.PackKey(nil, row),
	}
	if c.call.operation != messages.KeyRequest_GET {
		c.sequences[partition]++
		c.request.Client, c.request.Sequence, c.request.SettledBelow = uint64(c.id), c.sequences[partition], c.sequences[partition]
	}
	if c.call.operation == messages.KeyRequest_GET_AND_PUT || c.call.operation == messages.KeyRequest_PUT_IF_ABSENT {
		c.request.Rows = table.Pack(nil, row)
	}
	c.try(c.request)
}

func (c *keyClient) try(request *messages.KeyRequest) {
	c.world.request(c.caller.place, &c.caller, c.view, int(request.Partition), request)
	c.after(requestTimeout/10+c.upTo(requestTimeout), func() {
		if c.request == request {
			c.view = c.placement.Map
			c.try(request)
		}
	})
}

func (c *keyClient) receive(message proto.Message) {
	reply := message.(*messages.KeyReply)
	if reply.Id != c.request.GetId() {
		return
	}
	switch code := schema.CodeOf(reply.Error.Err()); {
	case code == "":
		c.record(c.output(reply), c.now)
		c.request = nil
		c.after(1+c.upTo(150*time.Millisecond), c.next)
	case !code.Retryable() && code != schema.CodeOutcomeUnknown && code != schema.CodePartitionLost:
		c.fail("%v was refused: %v", c.call, reply.Error.Err())
	}
}

// output is the value that a call found, or for one that only counts, its count.
func (c *keyClient) output(reply *messages.KeyReply) int64 {
	if c.call.operation == messages.KeyRequest_PUT_IF_ABSENT || c.call.operation == messages.KeyRequest_DELETE {
		return int64(reply.Count)
	}
	if len(reply.Rows) == 0 {
		return 0
	}
	row := make(schema.Row, 2)
	if _, err := c.catalog.Table(schema.TableID(c.request.Table)).Unpack(reply.Rows, row, nil); err != nil {
		c.fail("%v got a bad row: %v", c.call, err)
	}
	return row[1].Int()
}

// record notes a call and its output, which is nil if it is unknown.
func (c *keyClient) record(output any, returned time.Duration) {
	c.trace("client %d: %v since %v gives %v", c.id, c.call, c.calledAt, output)
	c.history = append(c.history, porcupine.Operation{
		ClientId: c.id, Input: c.call, Call: int64(c.calledAt), Output: output, Return: int64(returned),
	})
}

func (l *keyLoad) check() error {
	for _, c := range l.clients {
		if c.request != nil {
			c.record(nil, math.MaxInt64)
		}
	}
	if !porcupine.CheckOperations(porcupine.Model{Init: func() any { return [keyCount]int64{} }, Step: stepKeys}, l.history) {
		return errNotLinearizable
	}
	return nil
}

func stepKeys(state, input, output any) (legal bool, next any) {
	values, call := state.([keyCount]int64), input.(keyCall)
	want := values[call.key]
	switch present := min(want, 1); call.operation {
	case messages.KeyRequest_GET_AND_PUT:
		values[call.key] = call.value
	case messages.KeyRequest_DELETE:
		values[call.key], want = 0, present
	case messages.KeyRequest_PUT_IF_ABSENT:
		if want = 1 - present; want == 1 {
			values[call.key] = call.value
		}
	}
	return output == nil || output == want, values
}
