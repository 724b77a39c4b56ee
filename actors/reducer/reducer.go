package reducer

import (
	"context"
	"io"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Node is the fragment.Node beside a reducer.
type Node interface {
	// Send gives a message to the Node at an address.
	Send(address string, message any)
	// CountUnread adds to the bytes that wait in reducers, and fails if they are then too many.
	CountUnread(bytes int) error
}

// Config describes the query that a reducer serves.
type Config struct {
	System *actor.ActorSystem
	Query  uint64
	Stages int
	Node   Node
	// Failed is called once, with the first failure or when the reducer stops. It must end
	// the context that the coordinator waits with.
	Failed func(error)
	// SystemViews holds the views that the plan reads, by name.
	SystemViews map[string]SystemView
}

// SystemView is the content of a view in schema SYS.
type SystemView struct {
	Table *schema.Table
	Rows  []schema.Row
}

// Reducer is the actor, and the coordinator's handle on it.
type Reducer struct {
	config Config
	pid    *actor.PID
	// changed tells the coordinator to look again at whatever it waits for.
	changed chan struct{}

	mutex    sync.Mutex
	inboxes  []inbox
	opened   int
	failure  error
	stopped  bool
	scanned  uint64
	profiles []*messages.OperatorProfile
}

// Spawn starts a reducer. It must be stopped.
func Spawn(config Config) *Reducer {
	r := &Reducer{config: config, changed: make(chan struct{}, 1), inboxes: make([]inbox, config.Stages)}
	r.pid = config.System.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return r }))
	return r
}

// PID is where nodes send the query's rows and progress.
func (r *Reducer) PID() *actor.PID { return r.pid }

// Receive implements actor.Actor.
func (r *Reducer) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case fragment.Task:
		m.Run(nil)
	case *messages.GatheredRows:
		r.update(m.Stage, func(in *inbox) {
			if !r.stopped {
				in.batches = append(in.batches, m)
				r.failLocked(r.config.Node.CountUnread(len(m.Batch)))
			}
		})
	case *messages.StageDone:
		r.update(m.Stage, func(in *inbox) {
			in.senders--
			r.scanned += m.ScannedRows
			r.profiles = append(r.profiles, m.Profiles...)
			r.failLocked(m.Error.Err())
		})
	case *messages.QueryOpened:
		r.mutex.Lock()
		r.opened++
		r.mutex.Unlock()
		r.notify()
	}
}

// update changes the inbox of a stage, and wakes whoever waits for it.
func (r *Reducer) update(stage uint32, change func(*inbox)) {
	if int(stage) >= len(r.inboxes) {
		r.Fail(schema.Errorf(schema.CodeProtocol, "the plan has no stage %d", stage))
		return
	}
	r.mutex.Lock()
	in := &r.inboxes[stage]
	change(in)
	wake := in.wake
	in.wake = nil
	r.mutex.Unlock()
	if wake != nil {
		wake()
	}
}

// Expect says on how many nodes a stage is about to start.
func (r *Reducer) Expect(stage, nodes int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.inboxes[stage].senders += nodes
}

// IsDone reports whether a stage has ended on all its nodes.
func (r *Reducer) IsDone(stage int) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.inboxes[stage].senders == 0
}

// Take implements fragment.Reducer.
func (r *Reducer) Take(stage int, wake func()) ([]byte, error) {
	r.mutex.Lock()
	in := &r.inboxes[stage]
	if failure := r.failure; failure != nil || len(in.batches) == 0 {
		defer r.mutex.Unlock()
		if failure == nil && in.senders == 0 {
			return nil, io.EOF
		}
		in.wake = wake
		return nil, failure
	}
	rows, credit := r.take(in)
	r.mutex.Unlock()
	if credit > 0 {
		r.config.Node.Send(rows.Source, &messages.RowsCredit{Query: r.config.Query, Stage: uint32(stage), Bytes: credit})
	}
	return rows.Batch, nil
}

func (r *Reducer) take(in *inbox) (rows *messages.GatheredRows, credit uint64) {
	rows, credit = in.take()
	_ = r.config.Node.CountUnread(-len(rows.Batch)) // Only growth can fail.
	return rows, credit
}

// Next waits for a stage's next packed batch. It returns io.EOF when the stage is done on all its nodes.
func (r *Reducer) Next(ctx context.Context, stage int) ([]byte, error) {
	for {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if packed, err := r.Take(stage, r.notify); packed != nil || err != nil {
			return packed, err
		}
		r.await(ctx)
	}
}

// AwaitOpened waits until that many nodes have opened the query.
func (r *Reducer) AwaitOpened(ctx context.Context, nodes int) error {
	for ctx.Err() == nil {
		r.mutex.Lock()
		opened, failure := r.opened, r.failure
		r.mutex.Unlock()
		if opened >= nodes || failure != nil {
			return failure
		}
		r.await(ctx)
	}
	return context.Cause(ctx)
}

func (r *Reducer) await(ctx context.Context) {
	select {
	case <-r.changed:
	case <-ctx.Done():
	}
}

func (r *Reducer) notify() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// Fail makes every wait end with err, unless the query has failed already.
func (r *Reducer) Fail(err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.failLocked(err)
}

func (r *Reducer) failLocked(err error) {
	if err != nil && r.failure == nil {
		r.failure = err
		r.config.Failed(err)
	}
}

// Figures returns the rows that the nodes have reported as scanned, and their operators' profiles.
func (r *Reducer) Figures() (scanned uint64, profiles []*messages.OperatorProfile) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.scanned, r.profiles
}

// Submit implements fragment.Reducer. No task is lost: each one either precedes the actor's end or fails.
func (r *Reducer) Submit(task fragment.Task) {
	r.mutex.Lock()
	stopped := r.stopped
	if !stopped {
		r.config.System.Root.Send(r.pid, task)
	}
	r.mutex.Unlock()
	if stopped {
		task.Fail(schema.CodeCanceled)
	}
}

// SystemView implements fragment.Reducer.
func (r *Reducer) SystemView(name string) (*schema.Table, []schema.Row, error) {
	view, ok := r.config.SystemViews[name]
	if !ok {
		return nil, nil, schema.Errorf(schema.CodeUnknownTable, "there is no system view %s", name)
	}
	return view.Table, view.Rows, nil
}

// Stop ends the actor once it has run the tasks in its mailbox.
func (r *Reducer) Stop() {
	r.mutex.Lock()
	r.stopped = true
	r.failLocked(schema.CodeCanceled)
	for i := range r.inboxes {
		for in := &r.inboxes[i]; len(in.batches) > 0; {
			r.take(in)
		}
	}
	r.mutex.Unlock()
	r.config.System.Root.Poison(r.pid)
}
