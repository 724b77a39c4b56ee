package fragment

import (
	"io"
	"log/slog"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// bareActors runs each task on a goroutine of its own, which will do for plans that read no table.
type bareActors struct {
	Partitions
	tasks sync.WaitGroup
}

func (b *bareActors) Offer(int, Task) bool { return false }

func (b *bareActors) Submit(_ int, task Task) { b.tasks.Go(func() { task.Run(nil) }) }

var _ = Describe("A node that runs a stage", func() {
	const (
		id      = 7
		endless = `WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT REPEAT('x', 999) || n FROM r`
	)
	var (
		node   *Node
		actors *bareActors
		heard  chan any
		pid    *actor.PID
	)
	BeforeEach(func() {
		system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
			return slog.New(slog.NewTextHandler(io.Discard, nil))
		}))
		inbox := make(chan any, 1<<16)
		actors, heard = &bareActors{}, inbox
		node = NewNode(Config{System: system, Partitions: actors, NodeMemory: 1 << 30, QueryMemory: 1 << 30})
		pid = system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) { inbox <- ctx.Message() }))
		DeferCleanup(node.Close)
	})

	start := func(text string, damage func(*messages.Stage)) {
		bound, err := sql.Bind(text, sql.Context{Catalog: &schema.Catalog{}})
		Expect(err).NotTo(HaveOccurred())
		planned, err := planner.Plan(bound.(*sql.Query).Plan, planner.Options{Partitions: 1})
		Expect(err).NotTo(HaveOccurred())
		Expect(planned.Plan.Stages).To(HaveLen(1))
		damage(planned.Plan.Stages[0])
		node.Open(node.address, &messages.OpenQuery{Query: id}, NewPlan(planned.Plan, nil, &schema.Catalog{}, 1), pid)
		node.Start(&messages.StartStage{Query: id, Partitions: []uint32{0}}, nil)
	}
	sound := func(*messages.Stage) {}
	inFlight := func() int64 {
		actors.tasks.Wait()
		return node.query(id).stage(0).inFlight.Load()
	}
	outcome := func() error {
		var done *messages.StageDone
		Eventually(func() bool {
			for len(heard) > 0 && done == nil {
				done, _ = (<-heard).(*messages.StageDone)
			}
			return done != nil
		}, "10s").Should(BeTrue())
		return done.Error.Err()
	}

	It("sends a window of rows, and more only for credit", func() {
		start(endless, sound)
		sent := inFlight()
		Expect(sent).To(BeNumerically(">=", CreditWindow))
		node.Send(node.address, &messages.RowsCredit{Query: id, Bytes: uint64(sent - CreditWindow)})
		Expect(inFlight()).To(BeEquivalentTo(CreditWindow))
		node.Send(node.address, &messages.RowsCredit{Query: id, Bytes: 1})
		Expect(inFlight()).To(BeNumerically(">", CreditWindow))
	})

	It("ends it without an error when its rows are no longer wanted", func() {
		start(endless, sound)
		node.Send(node.address, &messages.StopStage{Query: id})
		Expect(outcome()).To(Succeed())
	})

	It("frees the query when its coordinator is lost", func() {
		start(endless, sound)
		node.Abandon(pid.Address)
		actors.tasks.Wait()
		Expect(outcome()).To(MatchError(schema.CodeNodeLost))
		Expect([]int64{int64(node.OpenQueries()), node.MemoryUsed()}).To(HaveEach(BeZero()))
	})

	It("fails the query for a row that no frame could carry", func() {
		start("SELECT x, x, x, x, x, x, x, x, x FROM (SELECT REPEAT('x', 15000000) x) s", sound)
		actors.tasks.Wait()
		Expect(outcome()).To(MatchError(schema.CodeLimit))
	})

	It("turns a panic into the query's error", func() {
		start("SELECT 1", func(stage *messages.Stage) {
			stage.Delivery, stage.PartitionBy = messages.Stage_DELIVERY_REPARTITION, []uint32{99}
		})
		Expect(outcome()).To(MatchError(schema.CodeInternal))
	})

	It("refuses a malformed plan from a peer", func() {
		node.receive(&messages.OpenQuery{Query: id, Plan: &messages.SharedPlan{Plan: []byte("garbage")}}, pid)
		Expect(outcome()).To(MatchError(schema.CodeProtocol))
		Expect(node.OpenQueries()).To(BeZero())
	})
})
