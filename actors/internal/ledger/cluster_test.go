package ledger_test

import (
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
)

// cluster feeds a ledger the commands that nodes would send.
type cluster struct {
	*ledger.State
	founding *messages.Command_Join
}

func found(partitions, backups int, members ...string) *cluster {
	GinkgoHelper()
	c := &cluster{ledger.Empty(), &messages.Command_Join{Partitions: uint32(partitions), Backups: uint32(backups), Expect: uint32(len(members))}}
	for _, id := range members {
		Expect(c.join(id)).To(Succeed())
	}
	return c
}

func (c *cluster) apply(command *messages.Command) (err error) {
	c.State, err = c.Apply(command)
	return err
}

// join starts a durable member whose address is its id.
func (c *cluster) join(id string) error {
	return c.joinAs(&messages.Member{Id: id, Address: id, Durable: true, Incarnation: c.Map.Member(id).GetIncarnation() + 1})
}

func (c *cluster) joinAs(member *messages.Member) error {
	return c.apply(&messages.Command{Action: &messages.Command_Join_{Join: &messages.Command_Join{
		Member: member, ClusterId: "test", Founder: member.Id != "latecomer",
		Partitions: c.founding.Partitions, Backups: c.founding.Backups, Expect: c.founding.Expect,
	}}})
}

func (c *cluster) renew(id string, ceiling uint64) error {
	renew := &messages.Command_Renew{Member: id, Incarnation: c.Map.Member(id).GetIncarnation(), Ceiling: ceiling}
	return c.apply(&messages.Command{Action: &messages.Command_Renew_{Renew: renew}})
}

// expiry is the command that marks members down unless they renew first.
func (c *cluster) expiry(ids ...string) *messages.Command {
	expire := &messages.Command_Expire{Renewals: map[string]uint64{}}
	for _, id := range ids {
		expire.Renewals[id] = c.Leases[id].Renewals
	}
	return &messages.Command{Action: &messages.Command_Expire_{Expire: expire}}
}

func (c *cluster) kill(ids ...string) {
	GinkgoHelper()
	Expect(c.apply(c.expiry(ids...))).To(Succeed())
}

func (c *cluster) drain(id string) error {
	return c.apply(&messages.Command{Action: &messages.Command_Depart_{Depart: &messages.Command_Depart{Member: id, Intent: messages.Member_LEAVE}}})
}

func (c *cluster) change(change *messages.ChangePartition) {
	GinkgoHelper()
	Expect(c.apply(&messages.Command{Action: &messages.Command_ChangePartition{ChangePartition: change}})).To(Succeed())
}

// move does the primaries' work of reaching the targets, and returns how many copies of
// partitioned data each member received.
func (c *cluster) move() (received map[string]int) {
	GinkgoHelper()
	received = map[string]int{}
	for number, partition := range c.Map.Partitions {
		if partition.Settled() {
			continue
		}
		for _, id := range partition.Target {
			if !partition.Holds(id) && number < len(c.Map.Partitions)-1 {
				received[id]++
			}
		}
		c.change(&messages.ChangePartition{Partition: uint32(number), Revision: partition.Revision, Primary: partition.Target[0], InSync: partition.Target})
	}
	Expect(c.Map.Healthy()).To(BeTrue())
	return received
}

// load counts the copies and the primaries of each active member.
func (c *cluster) load() (copies, primaries map[string]int) {
	copies, primaries = map[string]int{}, map[string]int{}
	for _, member := range c.Map.Members {
		if member.IsActive() {
			copies[member.Id], primaries[member.Id] = 0, 0
		}
	}
	for _, partition := range c.Map.Partitions[:len(c.Map.Partitions)-1] {
		primaries[partition.Primary]++
		for _, id := range partition.InSync {
			copies[id]++
		}
	}
	return copies, primaries
}

func spreadOf(counts map[string]int) int {
	values := slices.Collect(maps.Values(counts))
	return slices.Max(values) - slices.Min(values)
}

func sumOf(counts map[string]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}
