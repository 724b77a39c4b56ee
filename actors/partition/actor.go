package partition

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/actors/internal/keeper"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// What an actor hears from its own node.
type (
	refresh struct{}
	tick    struct{}
	// step resumes background work, such as an index build.
	step struct{}
	// synced says that the disk has caught up with the actor's syncedTicket.
	synced struct{}
	// errand is a function to be run by the actor.
	errand func()
)

// briefBytes is the largest payload that is handled on its sender's goroutine.
const briefBytes = 4 << 10

// partitionActor is this node's actor for one partition.
type partitionActor struct {
	host    *Host
	number  int
	pid     *actor.PID
	mailbox *mailbox
	keeper  *keeper.Keeper
	disk    disk

	// shared is set for the replicated partition, which other actors read.
	shared   *sync.RWMutex
	readers  []waitingReader
	stepping bool
	closed   bool

	// These are for other goroutines to read.
	bytes, lag, reads, writes atomic.Int64
	receiving                 atomic.Bool
}

func newPartitionActor(h *Host, number int) *partitionActor {
	a := &partitionActor{host: h, number: number, pid: h.config.System.NewLocalPID(Name(number))}
	a.mailbox = newMailbox(a.isBrief)
	config := keeper.Config{
		Partition: number,
		Self:      h.config.Member,
		Clock:     h.config.Clock,
		Placement: h.config.Placement,
		Network:   h.courier,
		Seeding:   h.seeding,
		Full:      a.isFull,
	}
	if h.config.Dir != "" {
		a.disk.host, a.disk.partition = h, uint32(number)
		config.Disk = &a.disk
	}
	a.keeper = keeper.New(config)
	return a
}

func (a *partitionActor) spawn() {
	props := actor.PropsFromProducer(
		func() actor.Actor { return a },
		actor.WithMailbox(func() actor.Mailbox { return a.mailbox }),
	)
	if _, err := a.host.config.System.Root.SpawnNamed(props, a.pid.Id); err != nil {
		panic(fmt.Sprintf("two hosts share an actor system: %v", err))
	}
}

// isBrief reports whether a message takes microseconds and cannot block.
func (a *partitionActor) isBrief(message any) bool {
	if a.shared != nil {
		return false // it may have to wait for a reader
	}
	switch m := message.(type) {
	case *messages.KeyRequest:
		return len(m.Rows) <= briefBytes
	case *messages.TxRead:
		return len(m.Keys) <= briefBytes
	case *delivery:
		return m.isBrief()
	case fragment.Task:
		return m.Brief()
	case synced:
		return true
	}
	return false
}

// Receive implements [actor.Actor].
func (a *partitionActor) Receive(ctx actor.Context) {
	if a.shared != nil {
		a.shared.Lock()
		defer a.shared.Unlock()
	}
	if a.closed {
		a.refuse(ctx, errNotRunning())
		return
	}
	a.dispatch(ctx)
	if !a.mailbox.more {
		a.flush()
	}
}

func (a *partitionActor) dispatch(ctx actor.Context) {
	defer a.survive(ctx)
	switch message := ctx.Message().(type) {
	case *messages.KeyRequest:
		a.host.config.KeyRequestArrived()
		if message.Writes() {
			a.writes.Add(1)
		} else {
			a.reads.Add(1)
		}
		a.keeper.Handle(ctx.Sender(), message)
	case *delivery:
		a.keeper.Receive(message.from, message.message)
	case synced:
		a.keeper.Synced(a.disk.syncedTicket.Load())
	case fragment.Task:
		if !message.Brief() {
			a.keeper.Flush() // so that no write waits out the morsel
		}
		message.Run(a.keeper)
	case waitingReader:
		a.readers = append(a.readers, message)
	case errand:
		message()
	case tick:
		a.keeper.Tick()
		a.receiving.Store(a.keeper.Status().Importing)
		a.lag.Store(int64(a.keeper.Lag()))
		a.expireReaders()
		a.work()
	case refresh:
		a.work()
	case step:
		a.stepping = false
		a.work()
	case actor.SystemMessage, actor.AutoReceiveMessage:
		// The host, not Proto.Actor, decides when a copy starts and stops.
	case proto.Message:
		a.keeper.Handle(ctx.Sender(), message)
	}
}

// work does a little background work, and queues the rest behind other messages.
func (a *partitionActor) work() {
	if !a.stepping && a.keeper.Step() {
		a.stepping = true
		a.mailbox.PostUserMessage(step{})
	}
}

func (a *partitionActor) flush() {
	defer a.survive(nil)
	a.keeper.Flush()
	if len(a.readers) > 0 {
		a.admitReaders()
	}
	a.reportBytes()
}

// isFull counts what this turn has added too, since one turn may stage a whole statement.
func (a *partitionActor) isFull() bool {
	a.reportBytes()
	return a.host.bytes.Load() >= a.host.config.Memory
}

func (a *partitionActor) reportBytes() {
	if bytes := int64(a.keeper.Bytes()); bytes != a.bytes.Load() {
		a.host.bytes.Add(bytes - a.bytes.Swap(bytes))
	}
}

func (a *partitionActor) refuse(ctx actor.Context, err error) {
	switch message := ctx.Message().(type) {
	case fragment.Task:
		message.Fail(err)
	case waitingReader:
		go message.ready(nil, err)
	case proto.Message:
		a.keeper.Refuse(ctx.Sender(), message, err)
	}
}

// survive turns a panic into the loss of this copy alone. Left to Proto.Actor,
// the partition would go on from whatever state the panic left. It refuses the message
// that was being run, if any: one that has run must not be answered twice.
func (a *partitionActor) survive(ctx actor.Context) {
	cause := recover()
	if cause == nil {
		return
	}
	a.host.config.Logger.Error("a partition's copy has failed", "partition", a.number, "panic", cause, "stack", string(debug.Stack()))
	err := schema.Errorf(schema.CodeInternal, "partition %d failed: %v", a.number, cause)
	if a.keeper.Fail(err); ctx != nil {
		a.refuse(ctx, err)
	}
}

// call runs a function in the actor and waits for it. The actor must not be closed.
func (a *partitionActor) call(function func()) {
	done := make(chan struct{})
	a.mailbox.PostUserMessage(errand(func() {
		defer close(done)
		function()
	}))
	<-done
}

func (a *partitionActor) close() {
	a.keeper.Close()
	a.closed = true
	for _, reader := range a.readers {
		go reader.ready(nil, errNotRunning())
	}
	a.readers = nil
}
