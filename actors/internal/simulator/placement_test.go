package simulator

import (
	"time"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	heartbeatInterval = 400 * time.Millisecond
	leaseLength       = 1500 * time.Millisecond
)

// placement stands for the Raft group: one ledger, which nodes hear of late or not at all.
type placement struct {
	world *world
	*ledger.State
}

// apply commits a command, and sends the nodes any map that comes of it.
func (p *placement) apply(command *messages.Command) error {
	before := p.Map
	next, err := p.Apply(command)
	if p.State = next; next.Map == before {
		return err
	}
	for number, partition := range next.Map.Partitions {
		if number >= len(before.Partitions) || partition.Revision != before.Partitions[number].Revision {
			p.world.trace("partition %d: %v", number, partition)
			p.world.audit(number)
		}
	}
	for _, n := range p.world.nodes {
		if process := n.process; process != nil {
			process.receive(atPlacement, func() { process.learn(next.Map) })
		}
	}
	return nil
}

// join announces a process, and returns the ceiling of the member's earlier ones.
func (p *placement) join(member *messages.Member) (schema.Version, error) {
	w := p.world
	err := p.apply(&messages.Command{Action: &messages.Command_Join_{Join: &messages.Command_Join{
		Founder: true,
		Member:  member, ClusterId: "simulated", Partitions: uint32(w.partitions), Backups: uint32(w.backups),
	}}})
	p.watch(member.Id)
	return schema.Version(p.Leases[member.Id].GetCeiling()), err
}

func (p *placement) renew(member *messages.Member, ceiling schema.Version) error {
	defer p.watch(member.Id)
	return p.apply(&messages.Command{Action: &messages.Command_Renew_{Renew: &messages.Command_Renew{
		Member: member.Id, Incarnation: member.Incarnation, Ceiling: uint64(ceiling),
	}}})
}

// watch marks a member down unless it renews before the lease that it has now runs out.
func (p *placement) watch(id string) {
	renewals := p.Leases[id].GetRenewals()
	p.world.after(leaseLength, func() {
		if p.Leases[id].GetRenewals() == renewals {
			expire := &messages.Command_Expire{Renewals: map[string]uint64{id: renewals}}
			p.must(&messages.Command{Action: &messages.Command_Expire_{Expire: expire}})
		}
	})
}

// depart moves a member's partitions away, as SIGTERM does.
func (p *placement) depart(member *messages.Member) {
	p.must(&messages.Command{Action: &messages.Command_Depart_{Depart: &messages.Command_Depart{
		Member: member.Id, Incarnation: member.Incarnation, Intent: messages.Member_STOP,
	}}})
}

func (p *placement) change(request *messages.ChangePartition) {
	p.must(&messages.Command{Action: &messages.Command_ChangePartition{ChangePartition: request}})
}

func (p *placement) must(command *messages.Command) {
	if err := p.apply(command); err != nil {
		p.world.fail("placement refused %v: %v", command, err)
	}
}
