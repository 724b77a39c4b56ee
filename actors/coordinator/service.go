package coordinator

import (
	"context"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/actors/metrics"
	"github.com/troupe-db/troupe/actors/transaction"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// A node coordinates this many plans at once, and the others queue.
const (
	leastRunningPlans   = 8
	runningPlansPerCore = 4
)

// Placement is this node's view of the cluster.
type Placement interface {
	// Self is this node's member id.
	Self() string
	Map() *messages.ClusterMap
	Catalog() *schema.Catalog
	// Lease is ok while a majority of the cluster counts this node as alive.
	Lease() (ceiling schema.Version, ok bool)
}

// Definer changes the cluster's catalog.
type Definer interface {
	// Apply returns when every partition has applied the edit.
	Apply(ctx context.Context, edit *schema.Edit) error
	// Sync brings this node's catalog up to date.
	Sync(ctx context.Context) error
}

// Config is what a Service needs.
type Config struct {
	System       *actor.ActorSystem
	Logger       *slog.Logger
	Placement    Placement
	Definer      Definer
	Fragments    *fragment.Node
	Transactions *transaction.Manager
	Partitions   Partitions
	Requests     *metrics.Requests
	// SlowQuery is the time from which a statement is logged, if it is positive.
	SlowQuery time.Duration
	// Functions are those that the user has registered on this node.
	Functions schema.Functions
	// Timeout bounds the statements that name no time-out of their own. Zero is no bound.
	Timeout time.Duration
	// WriteBytes bounds the writes that one statement holds before it commits. Zero is no bound.
	WriteBytes int64
	// QueryMemory bounds the memory for parsing and planning one statement.
	QueryMemory int64
	// CursorIdle is how long a client may leave a result unread. Zero means schema.MaxCursorIdle.
	CursorIdle time.Duration
	// TraceOQL runs every OQL query as if it began with <trace>.
	TraceOQL bool
}

// Service runs the statements of one node's clients. It is safe for concurrent use.
type Service struct {
	config     Config
	plans      *planCache
	statistics *statistics
	history    *history
	running    registry
	// pointWrites counts the writes under way that have no coordinator, and so are not in running.
	pointWrites atomic.Int64
	// executions is the set of each *execution that is under way.
	executions   sync.Map
	systemTables []*schema.Table
	dispatcher   *dispatcher
	everywhere   atomic.Pointer[spread]
	// admission admits plans to run, and longTexts admits long statements to be parsed and planned.
	admission, longTexts gate

	ctx       context.Context
	stop      context.CancelCauseFunc
	stopWatch func()
	inquiries *actor.PID
}

// New starts a Service. It must be closed.
func New(config Config) (*Service, error) {
	if config.CursorIdle == 0 {
		config.CursorIdle = schema.MaxCursorIdle
	}
	s := &Service{
		config: config, plans: newPlanCache(), history: newHistory(),
		longTexts: make(gate, 1),
		admission: make(gate, max(leastRunningPlans, runningPlansPerCore*runtime.GOMAXPROCS(0))),
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.dispatcher = &dispatcher{work: make(chan func()), stop: s.ctx.Done()}
	s.statistics = newStatistics(s.measure)
	var err error
	if s.systemTables, err = defineSystemTables(); err != nil {
		return nil, err
	}
	if s.inquiries, err = config.System.Root.SpawnNamed(actor.PropsFromFunc(s.answerInquiry), inquiriesName); err != nil {
		return nil, err
	}
	s.stopWatch = s.watchNodes()
	return s, nil
}

// Close fails the statements that are running, and waits for them to end.
func (s *Service) Close() {
	s.stop(errStopping())
	s.running.close()
	s.stopWatch()
	s.config.System.Root.Stop(s.inquiries)
}

func (s *Service) address() string { return s.config.System.Address() }

// clusterMap fails until the node has joined its cluster.
func (s *Service) clusterMap() (*messages.ClusterMap, error) {
	if m := s.config.Placement.Map(); len(m.GetPartitions()) > 0 {
		return m, nil
	}
	return nil, schema.Errorf(schema.CodeUnavailable, "the node has not joined its cluster yet")
}
