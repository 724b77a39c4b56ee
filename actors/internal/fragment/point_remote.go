package fragment

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// remotePoints holds the points that other nodes have yet to answer. The zero value is ready to use.
type remotePoints struct {
	mutex sync.Mutex
	// pending has random keys, so that an answer meant for an earlier process at this address finds nothing.
	pending map[uint64]remotePoint
}

type remotePoint struct {
	*Point
	address string
}

func (n *Node) sendPoint(address string, point *Point) {
	n.config.System.Root.RequestWithCustomSender(PID(address), &messages.RunPoint{
		Id: n.points.add(remotePoint{point, address}), Partition: uint32(point.Partition), Plan: point.Plan.shared(),
		Arguments: Arguments(&point.Env), MostRows: uint32(point.MostRows), Rows: EncodeRows(point.computed), Route: point.route,
	}, PID(n.address))
}

func (n *Node) servePoint(request *messages.RunPoint, sender *actor.PID) {
	point := &Point{Partition: int(request.Partition), route: request.Route, MostRows: int(request.MostRows), Done: func(done *messages.PointDone) {
		done.Id = request.Id
		n.reply(sender, done)
	}}
	if err := n.decodePoint(request, point); err != nil {
		point.finish(err)
		return
	}
	n.RunPoint(n.address, point)
}

func (n *Node) decodePoint(request *messages.RunPoint, point *Point) (err error) {
	if point.Plan, err = n.plan(request.Plan); err != nil {
		return err
	}
	if point.Env, err = n.environment(request.Arguments); err != nil || len(request.Rows) == 0 {
		return err
	}
	if point.computed, err = DecodeRows(request.Rows); err != nil {
		return err
	}
	if target := point.Plan.Target; target == nil ||
		slices.ContainsFunc(point.computed, func(row schema.Row) bool { return len(row) < len(target.Columns) }) {
		return schema.Errorf(schema.CodeProtocol, "the rows do not fit the plan")
	}
	return nil
}

func (r *remotePoints) add(point remotePoint) (id uint64) {
	id = rand.Uint64()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.pending == nil {
		r.pending = map[uint64]remotePoint{}
	}
	r.pending[id] = point
	return id
}

func (r *remotePoints) finish(done *messages.PointDone) {
	r.mutex.Lock()
	point, ok := r.pending[done.Id]
	delete(r.pending, done.Id)
	r.mutex.Unlock()
	if ok {
		point.Done(done)
	}
}

func (r *remotePoints) addresses() (addresses []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, point := range r.pending {
		addresses = including(addresses, point.address)
	}
	return addresses
}

func (r *remotePoints) abandon(address string) {
	var lost []remotePoint
	r.mutex.Lock()
	for id, point := range r.pending {
		if point.address == address {
			lost = append(lost, point)
			delete(r.pending, id)
		}
	}
	r.mutex.Unlock()
	for _, point := range lost {
		if point.Plan.Write == nil {
			point.finish(NodeLost(address))
		} else {
			point.finish(schema.Errorf(schema.CodeOutcomeUnknown, "lost node %s, which may or may not have applied the write", address))
		}
	}
}
