package entries

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/internal/extract"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// TickInterval is how often Tick must be called.
const TickInterval = 100 * time.Millisecond

// Host is the log and the network under a Machine. None of its methods may call back into it.
type Host interface {
	// Append logs a record, which it copies.
	Append(record []byte)
	// Reply sends to a request's sender once all records so far are safe.
	Reply(to any, message proto.Message)
	// Send is Reply to another partition's primary.
	Send(partition int, message proto.Message)
	// Delegate passes work, and its sender if it has one, to the node's commit driver.
	Delegate(sender any, message proto.Message)
	// Position is the end of the log.
	Position() (epoch, sequence uint64)
	// Serving reports whether records may be appended now.
	Serving() bool
	// Ceiling is a version above which any successor of this primary will write.
	Ceiling() schema.Version
	// Partitions is the cluster's number of partitions.
	Partitions() int
}

// Config is what a Machine needs of its node.
type Config struct {
	Partition int
	Clock     *clock.Clock
	Host      Host
	// Full reports that the node has reached its memory limit; nil for never.
	Full func() bool
}

// Machine is one copy of a partition.
type Machine struct {
	partition uint32
	// partitions is the cluster's number of them, known once the copy has led.
	partitions int
	clock      *clock.Clock
	host       Host
	full       func() bool

	// What the log's records build, and so is the same on every copy.
	store    *store.Store
	catalog  *schema.Catalog
	tables   map[schema.TableID]*table
	receipts receipts
	prepared map[clock.Owner]*messages.Prepared
	// decisions are the commits decided here that some participant has yet to confirm.
	decisions map[clock.Owner]*decision
	lastIDs   map[schema.TableID]uint64
	// These are the tables whose rows may expire, that evict, and that have a feed.
	expiring, bounded, watched []*table

	// importedAt is the version at which this copy's history begins.
	importedAt schema.Version
	sealed     schema.Version
	ticks      int
	journal    journal
	// leadership is nil on a backup.
	*leadership
}

// leadership is what only the primary knows, and what is lost with it.
type leadership struct {
	ledSince schema.Version
	// lastFinish is the highest version at which a transaction that was prepared here has committed.
	lastFinish schema.Version
	// ceiling is the host's, as last asked. That only rises.
	ceiling    schema.Version
	workspaces map[clock.Owner]*workspace
	// workspaceBytes is the memory of the writes that wait in them.
	workspaceBytes int
	// holders are the workspaces that hold locks or are prepared. While there are none, nothing can wait.
	holders []*workspace
	waiters []waiter
	// released is set when some waiter may be able to go on.
	released bool
	// resumedDeadline is that of the waiter now running again, or 0.
	resumedDeadline int
	forgotten       []*messages.Transaction
	recency         recency
	polls           []*poll
	schemaWork
}

// New returns an empty copy, which follows until Lead.
func New(config Config) *Machine {
	return &Machine{
		store:     store.New(config.Clock.Pinned, extract.For),
		partition: uint32(config.Partition), clock: config.Clock, host: config.Host, full: config.Full,
		catalog: &schema.Catalog{}, tables: map[schema.TableID]*table{}, receipts: receipts{},
		prepared: map[clock.Owner]*messages.Prepared{}, decisions: map[clock.Owner]*decision{}, lastIDs: map[schema.TableID]uint64{},
	}
}

// Store is the copy's rows, for statistics and checks.
func (m *Machine) Store() *store.Store { return m.store }

// WorkspaceBytes is about how much memory the writes of open transactions take.
func (m *Machine) WorkspaceBytes() int {
	if m.leadership == nil {
		return 0
	}
	return m.workspaceBytes
}

// Lead makes the copy the primary, and takes up the locks of the transactions that it finds prepared.
func (m *Machine) Lead() {
	m.Follow()
	m.partitions = m.host.Partitions()
	m.leadership = &leadership{ledSince: m.clock.Next(), workspaces: map[clock.Owner]*workspace{}}
	for _, owner := range sortedOwners(m.prepared) {
		m.recoverPrepared(m.prepared[owner])
	}
	for _, decided := range m.decisions {
		decided.waiting = slices.Clone(decided.participants)
	}
	m.restartUniqueBuilds()
	for _, t := range m.bounded {
		t.adoptImported()
	}
	for _, t := range m.watched {
		t.feed.silence = 0
	}
}

// Follow makes the copy a backup, and turns away whoever is waiting.
func (m *Machine) Follow() {
	if m.leadership == nil {
		return
	}
	waiters, polls, moved := m.waiters, m.polls, schema.Errorf(schema.CodeMoved, "partition %d has moved", m.partition)
	m.leadership = nil
	for _, waiter := range waiters {
		waiter.fail(moved)
	}
	for _, poll := range polls {
		m.host.Reply(poll.sender, Refuse(poll.request, moved))
	}
}

// Handle carries out a request on the primary. It reports false for a message that is not for it.
func (m *Machine) Handle(sender any, message proto.Message) bool {
	switch message := message.(type) {
	case *messages.KeyRequest:
		m.handleKeys(sender, message)
	case *messages.TxRead:
		m.handleTxRead(sender, message)
	case *messages.WatchRequest:
		m.handleWatch(sender, message)
	case *messages.Step:
		m.handleStep(sender, message)
	case *messages.Renew:
		m.handleRenew(message)
	case *messages.Finish:
		m.handleFinish(message)
	case *messages.Finished:
		m.handleFinished(message)
	case *messages.Inquire:
		m.handleInquire(message)
	case *messages.Undecided:
		m.handleUndecided(message)
	case *messages.AwaitSchema:
		m.handleAwaitSchema(sender, message)
	case *messages.Backfilled:
		m.handleBackfilled(message)
	default:
		return false
	}
	m.wake()
	return true
}

// Refuse returns the reply that fails a request, or nil if it is of a kind that has no reply.
func Refuse(request proto.Message, err error) proto.Message {
	failure := messages.FromError(err)
	switch request := request.(type) {
	case *messages.KeyRequest:
		return &messages.KeyReply{Id: request.Id, Error: failure}
	case *messages.TxRead:
		return &messages.TxReadReply{Id: request.Id, Error: failure}
	case *messages.WatchRequest:
		return &messages.WatchReply{Id: request.Id, Error: failure}
	case *messages.Step:
		return &messages.StepReply{Call: request.Call, Error: failure}
	case *messages.AwaitSchema:
		return &messages.SchemaApplied{Error: failure}
	}
	return nil
}

// Tick drops what is no longer needed and, on the primary, chases what is overdue.
func (m *Machine) Tick() {
	m.ticks++
	if m.store.UndoBytes() > 0 {
		m.store.Trim(m.clock.Horizon())
	}
	m.receipts.tick(m.ticks)
	m.trimFeeds()
	if m.leadership == nil {
		return
	}
	m.ageWaiters()
	if m.host.Serving() {
		m.ageWorkspaces()
		m.spreadDecisions()
		m.wake()
		m.closeSilentFeeds()
		m.evict()
	}
	m.answerPolls()
}

// afterCommit brings the bounded tables back within their bounds, and tells the watchers.
func (m *Machine) afterCommit() {
	m.evict()
	if len(m.polls) > 0 {
		m.answerPolls()
	}
}
