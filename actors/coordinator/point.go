package coordinator

import (
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// pointKind says how a plan may finish with no coordinator.
type pointKind int

const (
	noPoint pointKind = iota
	// pickedPoint reads, and perhaps writes, the one partition that it picks.
	pickedPoint
	// replicatedPoint reads, and perhaps writes, replicated tables alone.
	replicatedPoint
	// valuesPoint writes rows that it computes from no table.
	valuesPoint
	// tourPoint reads many partitions, and folds what it gathers from them.
	tourPoint
)

const (
	// pointValues is the most rows of VALUES that are worth trying as a point.
	pointValues = 64
	// A plan that is declined this many times running is tried as a point only once in so many.
	pointPatience = 8
	pointRetrial  = 64
)

// pointPlan is what the short cut past the coordinator needs to know of a plan.
type pointPlan struct {
	kind pointKind
	// routing lists the parameters that are the affinity values, if all of them are parameters.
	routing  []uint32
	declines atomic.Int64
}

func (p *prepared) classifyPoint() {
	if p.forUpdate || p.truncate || len(p.SystemViews) > 0 || !p.writesAlone() {
		return
	}
	switch stage := p.Stages[0]; {
	case p.isTour():
		p.point.kind = tourPoint
	case len(p.Stages) > 1:
	case stage.Site == messages.Stage_SITE_PICKED_PARTITIONS && len(stage.Picks) == 1 && len(p.Replicated) == 0:
		p.point.kind = pickedPoint
		p.point.routing = parameterNumbers(p.picks[0][0])
	case len(p.Replicated) > 0 && len(p.Partitioned) == 0 && stage.Site != messages.Stage_SITE_ALL_PARTITIONS:
		p.point.kind = replicatedPoint
	case p.Write != nil && !p.ReadsTables() && stage.Root.EstimatedRows <= pointValues:
		p.point.kind = valuesPoint
	}
}

// isTour reports a query of two stages: one that reads partitioned tables, and one that reads only what that gathers.
func (p *prepared) isTour() bool {
	return len(p.Stages) == 2 && p.Write == nil && len(p.Replicated) == 0 && len(p.Stages[0].Partitioned) > 0 &&
		p.Stages[0].Delivery == messages.Stage_DELIVERY_GATHER && p.Stages[1].Site == messages.Stage_SITE_REDUCER
}

// writesAlone reports that a write involves no table but its own, and no value that must be unique across partitions.
func (p *prepared) writesAlone() bool {
	return p.Target == nil || len(p.Tables) == 1 && !p.Target.HasClaims()
}

func parameterNumbers(values []expr.Expr) (numbers []uint32) {
	for _, value := range values {
		parameter, ok := value.(*expr.Parameter)
		if !ok {
			return nil
		}
		numbers = append(numbers, uint32(parameter.Index))
	}
	return numbers
}

func (p *pointPlan) isWorthTrying() bool {
	return p.kind != noPoint && (p.declines.Load() < pointPatience || p.declines.Add(1)%pointRetrial == 0)
}

// tryPoint sends a call straight to its partitions, if its plan is cached and allows that.
// The call then gets a coordinator only if they cannot finish it at once.
func (c *call) tryPoint() bool {
	if c.inTransaction || c.request.Within != nil || c.request.Describe {
		return false
	}
	plan, ok := c.cachedPlan()
	if !ok || c.permitPlan(plan.prepared) != nil || !plan.point.isWorthTrying() {
		return false
	}
	point := &fragment.Point{Plan: plan.Plan, Env: c.environment(plan.literals), MostRows: c.pageRows()}
	point.Done = func(done *messages.PointDone) { c.finishPoint(plan.prepared, done) }
	if plan.point.kind == tourPoint {
		return c.service.startTour(point, plan.prepared)
	}
	return c.service.startPoint(point, plan.prepared)
}

// cachedPlan finds the plan of a statement, or of a short scan or index query. It leaves errors to the coordinator.
func (c *call) cachedPlan() (instance, bool) {
	catalog, command := c.service.config.Placement.Catalog(), c.request.Command
	if command == nil {
		return c.service.plans.find(c.source, catalog)
	}
	table, err := tableOf(command, catalog)
	scanOrIndex := command.Action == messages.TableCommand_SCAN || command.Action == messages.TableCommand_INDEX
	if err != nil || !scanOrIndex || proto.Size(command) > cachedTextBytes {
		return instance{}, false
	}
	text, err := c.translate(table)
	if err != nil {
		return instance{}, false
	}
	return c.service.plans.find(text, catalog)
}

func (s *Service) startPoint(point *fragment.Point, plan *prepared) (started bool) {
	if !s.aim(point, plan) {
		plan.point.declines.Add(1)
		return false
	}
	primary := s.config.Placement.Map().Primary(point.Partition)
	if primary == nil {
		return false
	}
	if plan.Write != nil {
		s.pointWrites.Add(1)
	}
	s.config.Fragments.RunPoint(primary.Address, point)
	return true
}

func (s *Service) startTour(point *fragment.Point, plan *prepared) (started bool) {
	partitions, err := plan.partitionsOf(0, &point.Env, s.handyPartition)
	if err != nil {
		return false
	}
	sites, err := s.sitesOf(s.config.Placement.Map(), nil, partitions)
	if err != nil || len(sites) == 0 {
		return false
	}
	s.dispatcher.Schedule(func() { s.config.Fragments.RunTour(sites, point) })
	return true
}

// aim sets a point's partition, and reports whether it has one.
func (s *Service) aim(point *fragment.Point, plan *prepared) bool {
	switch plan.point.kind {
	case pickedPoint:
		partition, err := plan.pick(plan.picks[0][0], &point.Env)
		point.Partition = partition
		return err == nil
	case replicatedPoint:
		point.Partition = plan.Partitions
		return true
	default:
		return s.config.Fragments.ComputeRows(point)
	}
}

// finishPoint runs in the partition's actor or on a peer's connection, so it must not block.
func (c *call) finishPoint(plan *prepared, done *messages.PointDone) {
	if plan.Write != nil {
		c.service.pointWrites.Add(-1)
	}
	err := done.Error.Err()
	if done.Declined {
		plan.point.declines.Add(1)
	} else if plan.point.declines.Load() != 0 {
		plan.point.declines.Store(0)
	}
	if done.Declined || schema.CodeOf(err).Retryable() || err != nil && plan.Write == nil {
		c.connection.coordinate(c)
		return
	}
	c.record(done.ScannedRows, err)
	page := &messages.Page{Id: c.request.Id, Last: true, Error: done.Error, RoutingParameters: plan.point.routing}
	if plan.Write != nil || c.request.DiscardRows {
		page.RowsAffected = done.Rows
	} else {
		page.Heading, page.Batch = plan.heading, done.Batch
	}
	c.connection.reply(c.client, page)
}
