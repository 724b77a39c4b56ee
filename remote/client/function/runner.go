package function

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// Runner runs the procedures that one client calls on one node. They reach the data as that
// client would, through a client inside the node, so no actor ever waits for one.
type Runner struct {
	procedures map[string]procedure
	connect    func(context.Context) (*client.Grid, error)

	mutex sync.Mutex
	// grid is nil until the first call.
	grid   *client.Grid
	bound  map[boundKey]attempt
	closed bool
}

type boundKey struct {
	function string
	table    schema.TableID
}

// NewRunner returns a Runner, which must be closed.
func (r *Registry) NewRunner(connect func(context.Context) (*client.Grid, error)) *Runner {
	return &Runner{procedures: r.procedures, connect: connect, bound: map[boundKey]attempt{}}
}

// Run runs a CALL as one transaction. Each attempt at it first calls begin, for somewhere to put its results.
func (r *Runner) Run(ctx context.Context, request *messages.QueryRequest, table *schema.Table, begin func() func(schema.Value) error) error {
	call := request.Command.Procedure
	grid, body, err := r.bind(ctx, call.GetName(), table)
	if err != nil {
		return err
	}
	in := input{partition: int(request.Within.GetPartition()), keys: request.Command.Keys, argument: call.GetArguments()}
	var options []client.TxOption
	if !table.Replicated {
		options = append(options, client.ConfinedTo(in.partition))
	}
	return grid.Transact(ctx, func(tx *client.Tx) error {
		out := &results{emit: begin()}
		defer out.close()
		return supervise(ctx, call.GetName(), func() error { return cmp.Or(body(ctx, tx, in, out), out.close()) })
	}, options...)
}

// supervise runs a user's code, and stops waiting for it when the context ends, whether or not it heeds that.
func supervise(ctx context.Context, name string, code func() error) error {
	done := make(chan error, 1)
	go func() {
		err := errors.New("it ended its goroutine")
		defer func() { done <- err }()
		defer blame(name, &err)
		err = code()
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

func (r *Runner) bind(ctx context.Context, name string, table *schema.Table) (_ *client.Grid, _ attempt, err error) {
	key := boundKey{schema.Fold(name), table.ID}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch {
	case r.procedures[key.function] == nil:
		return nil, nil, schema.Unregistered(name, slices.Sorted(maps.Keys(r.procedures)))
	case r.closed:
		return nil, nil, schema.Errorf(schema.CodeCanceled, "the client's connection closed")
	case r.grid == nil:
		if r.grid, err = r.connect(ctx); err != nil {
			return nil, nil, err
		}
	}
	if r.bound[key] == nil {
		if r.bound[key], err = r.procedures[key.function].bind(r.grid, table); err != nil {
			return nil, nil, schema.Within(err, "function %s", name)
		}
	}
	return r.grid, r.bound[key], nil
}

// Close rolls back the transactions that are open.
func (r *Runner) Close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed = true; r.grid != nil {
		_ = r.grid.Close()
	}
}

// results takes those of one attempt, from any goroutine, until the attempt is over.
type results struct {
	mutex sync.Mutex
	emit  func(schema.Value) error
	// lost is why a result could not be kept. It fails the attempt, even if the function takes no notice.
	lost error
}

func (r *results) add(result schema.Value) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.emit == nil {
		return schema.Errorf(schema.CodeTransactionState, "the function's transaction is over")
	}
	r.lost = cmp.Or(r.lost, r.emit(result))
	return r.lost
}

func (r *results) close() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.emit = nil
	return r.lost
}
