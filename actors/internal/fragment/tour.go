package fragment

import (
	"sync"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// legRows bounds the rows that one node may yield in a tour.
const legRows = 4096

// tour runs a plan of two stages: the first on partitions, a leg on each node, and the second here.
//
// Each leg reads at its own node's clock, and so past every write acknowledged there, and says since
// when its tables have been as it saw them. If all those spans share a version, the legs have
// read one snapshot, with no round of messages to agree on it. Otherwise the tour is declined.
type tour struct {
	*Point

	mutex        sync.Mutex
	awaited      int
	since, until uint64
	// packed holds the legs' rows, and unpacked those that the second stage is reading.
	packed   [][]byte
	unpacked *schema.Batch
}

// RunTour is RunPoint for a query whose first stage runs at the sites, and whose second and last reads only what that gathers.
func (n *Node) RunTour(sites []*messages.StageSite, point *Point) {
	point.node = n
	t := &tour{Point: point, awaited: len(sites), until: uint64(schema.Latest)}
	var local *Point
	for _, site := range sites {
		leg := &Point{Plan: point.Plan, Env: point.Env, MostRows: legRows, Done: t.arrive, route: site.Partitions}
		if site.Address == n.address {
			local = leg // It comes last, so that the other nodes work meanwhile.
		} else {
			n.RunPoint(site.Address, leg)
		}
	}
	if local != nil {
		n.RunPoint(n.address, local)
	}
}

func (t *tour) arrive(leg *messages.PointDone) {
	t.mutex.Lock()
	if leg.Declined || leg.Error != nil {
		t.outcome = errDeclined
	}
	if len(leg.Batch) > 0 {
		t.packed = append(t.packed, leg.Batch)
	}
	t.since, t.until = max(t.since, leg.Since), min(t.until, leg.Until)
	t.result.Rows, t.result.ScannedRows = t.result.Rows+leg.Rows, t.result.ScannedRows+leg.ScannedRows
	t.awaited--
	last := t.awaited == 0
	t.mutex.Unlock()
	if last {
		t.finish(t.reduce())
	}
}

func (t *tour) reduce() error {
	if t.outcome != nil || t.since > t.until {
		return errDeclined
	}
	last := t.Plan.Stages[1]
	if last.Root.GetReceive() != nil && len(t.packed) == 1 && t.result.Rows <= uint64(t.MostRows) {
		t.result.Batch = t.packed[0] // The stage would only pass these on.
		return nil
	}
	t.collected = collection{stage: last, mostRows: t.MostRows}
	t.dash = dash{input: t, out: &t.collected}
	budget := t.node.newBudget()
	defer budget.Close()
	err := t.dash.run(last, exec.Task{Query: budget, Env: &t.Env})
	t.result.Rows, t.result.Batch = uint64(t.collected.rows), t.collected.pack()
	return err
}

// Next implements exec.Source.
func (t *tour) Next() (*schema.Batch, error) {
	if len(t.packed) == 0 {
		return nil, nil
	}
	if t.unpacked == nil {
		t.unpacked = &schema.Batch{}
	}
	_, err := t.unpacked.Unpack(t.packed[0])
	t.packed = t.packed[1:]
	return t.unpacked, err
}
