package coordinator

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/actors/reducer"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// execution is one run of a plan over one snapshot.
//
// A stage that is broadcast or repartitioned runs to its end before its reader
// starts, so no two exchanges ever wait for each other. A gathered stage runs
// beside its reader, at the pace that the reader sets.
type execution struct {
	service  *Service
	plan     *fragment.Plan
	env      *expr.Env
	snapshot *messages.Snapshot
	// pinned is the map under which a read-only snapshot was taken.
	pinned   *messages.ClusterMap
	profiled bool
	// partitions lists, for each stage, those that it runs on.
	partitions [][]uint32
	within     *messages.Partitions

	id      uint64
	reducer *reducer.Reducer
	// sites says, for each stage, on which nodes it runs, and nodes lists them all.
	sites [][]*messages.StageSite
	nodes []string

	scanned  uint64
	profiles []*messages.OperatorProfile
}

// consumer takes a batch, which it must not keep. The context ends if the execution fails meanwhile.
type consumer func(context.Context, *schema.Batch) error

func discard(context.Context, *schema.Batch) error { return nil }

// run gives each batch of the result to consume.
func (e *execution) run(ctx context.Context, consume consumer) error {
	views, err := e.service.readSystemViews(ctx, e.plan.SystemViews)
	if err != nil {
		return err
	}
	if err := e.locate(); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	e.id = rand.Uint64()
	e.reducer = reducer.Spawn(reducer.Config{
		System: e.service.config.System, Query: e.id, Stages: len(e.plan.Stages),
		Failed: fail, Node: e.service.config.Fragments, SystemViews: views,
	})
	e.service.executions.Store(e, nil)
	defer e.close()
	if err := e.open(ctx); err != nil {
		return err
	}
	result := e.resultStage()
	for number, stage := range e.plan.Stages[:result+1] {
		if stage.Delivery != messages.Stage_DELIVERY_GATHER || number == result {
			if err := e.runStage(ctx, number, consume); err != nil {
				return err
			}
		}
	}
	return nil
}

// resultStage is the last stage that does anything: one that only passes rows on is not worth running.
func (e *execution) resultStage() int {
	last := len(e.plan.Stages) - 1
	if receive := e.plan.Stages[last].Root.GetReceive(); receive != nil && !e.profiled &&
		e.plan.Stages[receive.Stage].Delivery == messages.Stage_DELIVERY_GATHER {
		return int(receive.Stage)
	}
	return last
}

func (e *execution) locate() error {
	cluster, err := e.service.clusterMap()
	if err != nil {
		return err
	}
	e.sites = make([][]*messages.StageSite, len(e.plan.Stages))
	for number, stage := range e.plan.Stages {
		if stage.Site == messages.Stage_SITE_REDUCER {
			e.sites[number] = []*messages.StageSite{{Address: e.service.address()}}
		} else if e.sites[number], err = e.service.sitesOf(cluster, e.pinned, e.partitions[number]); err != nil {
			return err
		}
		for _, site := range e.sites[number] {
			if !slices.Contains(e.nodes, site.Address) {
				e.nodes = append(e.nodes, site.Address)
			}
		}
	}
	return nil
}

func (e *execution) open(ctx context.Context) error {
	exchanges := len(e.nodes) > 1 && slices.ContainsFunc(e.plan.Stages, func(stage *fragment.Stage) bool {
		return stage.Delivery != messages.Stage_DELIVERY_GATHER
	})
	open := &messages.OpenQuery{
		Query: e.id, Arguments: fragment.Arguments(e.env), Snapshot: e.snapshot, Profile: e.profiled, Confirm: exchanges,
		Within: e.within,
	}
	for _, address := range e.nodes {
		e.service.config.Fragments.Open(address, open, e.plan, e.reducer.PID())
	}
	if !exchanges {
		return nil
	}
	return e.reducer.AwaitOpened(ctx, len(e.nodes))
}

func (e *execution) runStage(ctx context.Context, number int, consume consumer) error {
	e.start(number)
	if err := e.drain(ctx, number, consume); err != nil {
		return err
	}
	if number < len(e.plan.Stages)-1 || e.profiled {
		return e.stopInputs(ctx, number)
	}
	return nil
}

// start starts a stage and those that stream to it.
func (e *execution) start(number int) {
	for _, input := range e.gatheredInputs(number) {
		e.start(input)
	}
	fragments, readers := e.service.config.Fragments, e.readers(number)
	e.reducer.Expect(number, len(e.sites[number]))
	var local *messages.StartStage
	for _, site := range e.sites[number] {
		start := &messages.StartStage{Query: e.id, Stage: uint32(number), Partitions: site.Partitions, Readers: readers}
		if site.Address == e.service.address() {
			local = start // It comes last, so that the other nodes work meanwhile.
		} else {
			fragments.Send(site.Address, start)
		}
	}
	if e.plan.Stages[number].Site == messages.Stage_SITE_REDUCER {
		fragments.Start(local, e.reducer)
	} else if local != nil {
		fragments.Start(local, nil)
	}
}

func (e *execution) drain(ctx context.Context, number int, consume consumer) error {
	var batch schema.Batch
	for {
		packed, err := e.reducer.Next(ctx, number)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			_, err = batch.Unpack(packed)
		}
		if err == nil {
			err = consume(ctx, &batch)
		}
		if err != nil {
			return err
		}
	}
}

// stopInputs ends the stages that streamed to one that has finished, perhaps without reading all their rows.
func (e *execution) stopInputs(ctx context.Context, number int) error {
	for _, input := range e.gatheredInputs(number) {
		if !e.reducer.IsDone(input) {
			for _, site := range e.sites[input] {
				e.service.config.Fragments.Send(site.Address, &messages.StopStage{Query: e.id, Stage: uint32(input)})
			}
		}
		if err := e.drain(ctx, input, discard); err != nil {
			return err
		}
		if err := e.stopInputs(ctx, input); err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) gatheredInputs(number int) []int {
	return slices.DeleteFunc(slices.Clone(e.plan.Stages[number].Inputs), func(input int) bool {
		return e.plan.Stages[input].Delivery != messages.Stage_DELIVERY_GATHER
	})
}

// readers says where the rows of a broadcast or a repartition must go, naming each node once.
func (e *execution) readers(number int) (readers []*messages.StageSite) {
	if e.plan.Stages[number].Delivery == messages.Stage_DELIVERY_GATHER {
		return nil
	}
	for reader, stage := range e.plan.Stages {
		if !slices.Contains(stage.Inputs, number) {
			continue
		}
		for _, site := range e.sites[reader] {
			readers = withPartitions(readers, site.Address, site.Partitions...)
		}
	}
	return readers
}

func (e *execution) close() {
	e.service.executions.Delete(e)
	for _, address := range e.nodes {
		e.service.config.Fragments.Send(address, &messages.CloseQuery{Query: e.id})
	}
	e.reducer.Stop()
	e.scanned, e.profiles = e.reducer.Figures()
}
