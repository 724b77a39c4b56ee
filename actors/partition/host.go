package partition

import (
	"context"
	"log/slog"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/sync/semaphore"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/actors/internal/keeper"
	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/actors/internal/wal"
	"github.com/troupe-db/troupe/schema"
)

// Placement is the node's view of the cluster.
type Placement = keeper.Placement

// Config describes a [Host].
type Config struct {
	System *actor.ActorSystem
	Logger *slog.Logger
	// Member is this node's id.
	Member    string
	Clock     *clock.Clock
	Placement Placement
	// Dir is the folder of the log and its checkpoints, or empty to keep nothing.
	Dir string
	// Resumed says that Dir has been used before, so that an empty one is damage.
	Resumed bool
	// Memory is the size in bytes at which the node's data may no longer grow.
	Memory int64
	// KeyRequestArrived is called for each get and put, so that queries can make room.
	KeyRequestArrived func()
	// Sync makes a file durable. Nil means fsync.
	Sync func(*os.File) error
}

// Host runs the partitions of one node.
type Host struct {
	config  Config
	log     *wal.Log // nil if nothing is kept
	courier *courier

	// starting guards recovered, and orders the start of the actors with Close.
	starting  sync.Mutex
	recovered map[uint32]*partitionActor
	// actors is nil until the first map says how many partitions there are.
	actors atomic.Pointer[[]*partitionActor]

	// replicatedLock is held by the replicated partition's actor while it runs.
	replicatedLock sync.RWMutex
	// bytes is the memory that all the copies take.
	bytes atomic.Int64
	// seeding leaves most of the cores, here and where the copies go, to requests.
	seeding *semaphore.Weighted
	// checkpointWanted wakes the goroutine that saves checkpoints.
	checkpointWanted chan struct{}

	lifetime context.Context
	stop     context.CancelFunc
	tasks    sync.WaitGroup
}

// Name is the id of a partition's actor on every node.
func Name(partition int) string {
	return "partition/" + strconv.Itoa(partition)
}

// Open locks the node's log and recovers all that it holds. The partitions
// start with the first call to [Host.Refresh].
func Open(config Config) (*Host, error) {
	h := &Host{config: config, recovered: map[uint32]*partitionActor{}, checkpointWanted: make(chan struct{}, 1)}
	h.courier, h.seeding = newCourier(h), semaphore.NewWeighted(int64(max(2, runtime.GOMAXPROCS(0)/4)))
	if config.Dir != "" {
		log, err := wal.Open(wal.Config{
			Dir: config.Dir, Resumed: config.Resumed, Sync: config.Sync, Recover: h.recover, Synced: h.synced,
		})
		if err != nil {
			return nil, err
		}
		h.log = log
	}
	h.lifetime, h.stop = context.WithCancel(context.Background())
	return h, nil
}

func (h *Host) recover(partition uint32) wal.Copy {
	h.recovered[partition] = newPartitionActor(h, int(partition))
	return h.recovered[partition].keeper
}

// Refresh tells the partitions that the map, the catalog or the lease has changed.
func (h *Host) Refresh() {
	if h.actors.Load() == nil {
		h.start()
	}
	h.broadcast(refresh{})
}

func (h *Host) start() {
	h.starting.Lock()
	defer h.starting.Unlock()
	clusterMap := h.config.Placement.Map()
	if clusterMap == nil || h.actors.Load() != nil || h.lifetime.Err() != nil {
		return
	}
	actors := make([]*partitionActor, len(clusterMap.Partitions))
	for number := range actors {
		if actors[number] = h.recovered[uint32(number)]; actors[number] == nil {
			actors[number] = newPartitionActor(h, number)
		}
	}
	actors[len(actors)-1].shared = &h.replicatedLock
	h.recovered = nil
	h.actors.Store(&actors)
	for _, a := range actors {
		a.spawn()
	}
	h.config.System.ProcessRegistry.Add(h.courier, courierName)
	h.tasks.Go(h.courier.run)
	h.tasks.Go(h.tick)
	if h.log != nil {
		h.tasks.Go(h.saveCheckpoints)
	}
}

func (h *Host) all() []*partitionActor {
	if actors := h.actors.Load(); actors != nil {
		return *actors
	}
	return nil
}

// find returns a partition's actor, or nil if there is none.
func (h *Host) find(partition int) *partitionActor {
	if actors := h.all(); 0 <= partition && partition < len(actors) {
		return actors[partition]
	}
	return nil
}

func (h *Host) broadcast(message any) {
	for _, a := range h.all() {
		a.mailbox.PostUserMessage(message)
	}
}

func (h *Host) tick() {
	ticker := time.NewTicker(replica.TickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			h.broadcast(tick{})
		case <-h.lifetime.Done():
			return
		}
	}
}

// Activate returns this node's actor for a partition, or nil if there is no
// such partition or the node has not joined its cluster.
func (h *Host) Activate(partition int) *actor.PID {
	if a := h.find(partition); a != nil {
		return a.pid
	}
	return nil
}

// Submit runs a task in this node's actor for a partition.
func (h *Host) Submit(partition int, task fragment.Task) {
	if a := h.find(partition); a != nil && h.lifetime.Err() == nil {
		a.mailbox.PostUserMessage(task)
	} else {
		task.Fail(errNotRunning())
	}
}

// Offer runs a brief task at once if this node's actor for a partition is idle, and reports whether it did.
func (h *Host) Offer(partition int, task fragment.Task) bool {
	a := h.find(partition)
	return a != nil && a.isBrief(task) && a.mailbox.offer(task)
}

func errNotRunning() error {
	return schema.Errorf(schema.CodeUnavailable, "the node is starting or stopping")
}

// Status describes this node's copy of a partition.
type Status struct {
	Partition int
	// Bytes is the memory that the copy takes.
	Bytes int64
	// Receiving says that the copy is being filled from the primary.
	Receiving bool
}

// Status describes every partition, held here or not.
func (h *Host) Status() []Status {
	var all []Status
	for _, a := range h.all() {
		all = append(all, Status{a.number, a.bytes.Load(), a.receiving.Load()})
	}
	return all
}

// Close stops the partitions, fails what they have not answered, and closes the log.
func (h *Host) Close() error {
	h.starting.Lock()
	h.stop()
	h.starting.Unlock()
	h.tasks.Wait()
	for _, a := range h.all() {
		a.call(a.close)
		h.config.System.Root.Poison(a.pid)
	}
	if h.log == nil {
		return nil
	}
	return h.log.Close()
}
