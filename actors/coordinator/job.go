package coordinator

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/actors/transaction"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// job is a plan with its parameters bound, for one attempt at a statement.
type job struct {
	*statement
	plan *prepared
	env  expr.Env
	// partitions lists, for each stage, those that it runs on.
	partitions [][]uint32
	// within, if set, lists the only partitions whose rows are read.
	within *messages.Partitions
	// pinned is the map under which a read-only snapshot was taken.
	pinned *messages.ClusterMap
	// profiled asks for profiles, which are those of the last execution.
	profiled bool
	profiles []*messages.OperatorProfile
	// yielded counts the rows of the last execution.
	yielded uint64
}

func (s *statement) newJob(plan instance) *job {
	return &job{statement: s, plan: plan.prepared, env: s.environment(plan.literals)}
}

func (s *statement) runPlan(plan instance) error {
	if err := s.permitPlan(plan.prepared); err != nil {
		return err
	}
	s.pages.restart(plan.heading)
	s.routing = plan.point.routing
	j := s.newJob(plan)
	j.profiled = plan.traced
	err := j.run()
	if err == nil && plan.traced {
		j.report()
	}
	return err
}

func (j *job) run() error {
	switch {
	case j.plan.Write != nil:
		return j.transact(j.write)
	case j.request.DiscardRows:
		return j.transact(j.count)
	case j.inTransaction || j.plan.forUpdate:
		return j.sendAfterwards()
	default:
		return j.transact(func(tx *transaction.Tx) error { return j.read(tx, j.pages.add) })
	}
}

func (s *statement) explain(plan instance, analyze bool) error {
	if err := s.permitPlan(plan.prepared); err != nil {
		return err
	}
	lines := plan.result.Explain()
	if analyze {
		j := s.newJob(plan)
		j.profiled = true
		work := j.count
		if plan.Write != nil {
			work = j.write
		}
		if err := j.transact(work); err != nil {
			return err
		}
		lines = plan.result.ExplainAnalyze(j.profiles)
	}
	text := schema.TypeOf(schema.Varchar)
	batch := schema.NewBatch([]schema.Type{text})
	for _, line := range lines {
		batch.AppendRow(schema.Row{schema.StringValue(line)})
	}
	s.affected = 0
	s.pages.restart(headingOf(sql.Column{Name: "PLAN", Type: text}))
	return s.pages.add(s.ctx, batch)
}

// transact runs work in the session's transaction, or else in one of its own, which may take several tries.
func (j *job) transact(work func(*transaction.Tx) error) error {
	transactions := j.service.config.Transactions
	switch {
	case j.inTransaction:
		return j.session.inTransaction(j.ctx, func(tx *transaction.Tx) error {
			j.env.Now = j.session.began
			return work(tx)
		})
	case j.plan.Write != nil || j.plan.forUpdate:
		return transactions.Run(j.ctx, work)
	case !j.plan.ReadsTables():
		return work(nil)
	default:
		tx := transactions.Begin(transaction.Options{ReadOnly: true})
		defer tx.Rollback()
		return work(tx)
	}
}

// sendAfterwards reads the whole result before it sends any. The client may then go on
// with its transaction while it reads, and the rows do not change under its own writes.
func (j *job) sendAfterwards() error {
	result := j.service.config.Fragments.NewBuffer()
	defer result.Free()
	err := j.transact(func(tx *transaction.Tx) error {
		result.Close()
		return j.read(tx, func(_ context.Context, batch *schema.Batch) error { return result.Append(batch) })
	})
	if err != nil {
		return err
	}
	return j.sendBuffered(result)
}

func (s *statement) sendBuffered(result fragment.Buffer) (err error) {
	for reader := result.Reader(); err == nil; {
		var batch *schema.Batch
		if batch, err = reader.Next(); batch == nil {
			break
		}
		err = s.pages.add(s.ctx, batch)
	}
	return err
}

func (j *job) count(tx *transaction.Tx) error {
	j.affected = 0
	return j.read(tx, func(_ context.Context, batch *schema.Batch) error {
		j.affected += uint64(batch.Len)
		return nil
	})
}

func (j *job) write(tx *transaction.Tx) error {
	changes := j.service.config.Transactions.Changes(j.plan.Target)
	if j.plan.truncate && !j.profiled && !j.inTransaction && j.request.Within == nil {
		changes.Truncate()
		return tx.Write(j.ctx, changes)
	}
	writer := fragment.NewWriter(j.plan.Plan, changes)
	err := j.read(tx, func(_ context.Context, batch *schema.Batch) error {
		if err := writer.WriteBatch(batch); err != nil {
			return err
		}
		return j.service.checkRoom(changes.Bytes())
	})
	if err != nil {
		return err
	}
	if err := tx.Write(j.ctx, changes); err != nil {
		return err
	}
	j.affected, j.firstID = writer.Rows(), changes.FirstID()
	return nil
}

// checkRoom fails a statement whose pending writes could not fit in the node.
func (s *Service) checkRoom(bytes int) error {
	if room := s.config.WriteBytes; room > 0 && int64(bytes) > room {
		return schema.Errorf(schema.CodeOutOfMemory,
			"the statement's writes take more than %s, a quarter of --memory; write fewer rows at a time", humanize.IBytes(uint64(room)))
	}
	return nil
}

// read runs the plan on the transaction's snapshot.
func (j *job) read(tx *transaction.Tx, consume consumer) (err error) {
	if j.partitions, err = j.plan.partitions(&j.env, j.service.handyPartition); err != nil {
		return err
	}
	if err := j.restrict(); err != nil {
		return err
	}
	if !j.plan.ReadsTables() {
		return j.execute(nil, consume)
	}
	return tx.Read(j.ctx, j.scope(), func(snapshot *messages.Snapshot) error {
		j.pinned = tx.PinnedMap()
		if snapshot.Rehearsal {
			return j.execute(snapshot, discard)
		}
		j.pages.snapshot = snapshot.At
		return j.execute(snapshot, consume)
	})
}

func (j *job) scope() transaction.Scope {
	scope := transaction.Scope{Partitions: []int{}, Replicated: j.plan.Replicated, ForUpdate: j.plan.forUpdate}
	for number, stage := range j.plan.Stages {
		if len(stage.Partitioned) == 0 {
			continue
		}
		if len(j.partitions[number]) == j.plan.Partitions && stage.Site == messages.Stage_SITE_ALL_PARTITIONS {
			scope.Partitions = nil
			return scope
		}
		for _, partition := range j.partitions[number] {
			scope.Partitions = append(scope.Partitions, int(partition))
		}
	}
	slices.Sort(scope.Partitions)
	scope.Partitions = slices.Compact(scope.Partitions)
	return scope
}

func (j *job) execute(snapshot *messages.Snapshot, consume consumer) error {
	// One that reads only system views never queues, so that a busy node can be asked what it is busy with.
	if j.plan.ReadsTables() || len(j.plan.SystemViews) == 0 {
		j.queued.Store(true)
		leave, err := j.service.admission.enter(j.ctx)
		if j.queued.Store(false); err != nil {
			return err
		}
		defer leave()
		j.pages.beforeWaiting = leave // A slow client must not keep others out.
	}
	e := &execution{
		service: j.service, plan: j.plan.Plan, env: &j.env, snapshot: snapshot, profiled: j.profiled, partitions: j.partitions,
		within: j.within, pinned: j.pinned,
	}
	j.yielded = 0
	err := e.run(j.ctx, func(ctx context.Context, batch *schema.Batch) error {
		j.yielded += uint64(batch.Len)
		return consume(ctx, batch)
	})
	j.scanned, j.profiles = j.scanned+e.scanned, e.profiles
	return err
}
