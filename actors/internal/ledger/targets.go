package ledger

import (
	"cmp"
	"slices"

	"github.com/troupe-db/troupe/messages"
)

// retarget decides where the copies of every partition belong. No active member gets two
// copies, or two primaries, more than another, and a copy stays where it is unless that
// balance needs it elsewhere.
func retarget(cluster *messages.ClusterMap, active []string) {
	last := len(cluster.Partitions) - 1
	spread := newSpread(cluster.Partitions[:last], active)
	spread.fill(min(int(cluster.Backups)+1, len(active)))
	for spread.evenCopies() {
	}
	for spread.evenPrimaries() {
	}

	replicated := cluster.Partitions[last]
	replicated.Target = slices.Clone(active)
	if keeper := slices.Index(active, replicated.Primary); keeper >= 0 {
		lead(replicated, active[keeper])
	}
}

// A spread edits the targets of partitions.
type spread struct {
	partitions []*messages.Placement
	members    []string
	copies     map[string]int
}

func newSpread(partitions []*messages.Placement, members []string) *spread {
	s := &spread{partitions: partitions, members: members, copies: map[string]int{}}
	for _, partition := range partitions {
		partition.Target = slices.DeleteFunc(partition.Target, func(id string) bool { return !slices.Contains(members, id) })
		for _, id := range partition.Target {
			s.copies[id]++
		}
	}
	return s
}

// fill gives each partition that many targets: first those that still hold it, then the
// least loaded. It takes turns among equals, so that a member's backups are spread over all
// the others and its death burdens no one alone.
func (s *spread) fill(wanted int) {
	for number, partition := range s.partitions {
		for len(partition.Target) < wanted {
			turn := (number + len(partition.Target)*(number/len(s.members))) % len(s.members)
			choices := slices.DeleteFunc(slices.Concat(s.members[turn:], s.members[:turn]), func(id string) bool {
				return slices.Contains(partition.Target, id)
			})
			best := slices.MinFunc(choices, func(a, b string) int {
				return cmp.Or(trueFirst(partition.Holds(a), partition.Holds(b)), s.copies[a]-s.copies[b])
			})
			partition.Target = append(partition.Target, best)
			s.copies[best]++
		}
	}
}

// evenCopies moves one copy from the fullest member to the emptiest, if they differ by two.
func (s *spread) evenCopies() bool {
	byLoad := func(a, b string) int { return s.copies[a] - s.copies[b] }
	from, to := slices.MaxFunc(s.members, byLoad), slices.MinFunc(s.members, byLoad)
	if s.copies[from]-s.copies[to] < 2 {
		return false
	}
	movable := slices.DeleteFunc(slices.Clone(s.partitions), func(p *messages.Placement) bool {
		return !slices.Contains(p.Target, from) || slices.Contains(p.Target, to)
	})
	primaries := s.primaries()
	givePrimary := primaries[from] > primaries[to]+1
	cheapest := slices.MinFunc(movable, func(a, b *messages.Placement) int {
		return cmp.Or(
			trueFirst(a.Holds(to), b.Holds(to)),
			trueFirst(!a.Holds(from), !b.Holds(from)),
			trueFirst((a.Target[0] == from) == givePrimary, (b.Target[0] == from) == givePrimary))
	})
	cheapest.Target[slices.Index(cheapest.Target, from)] = to
	s.copies[from]--
	s.copies[to]++
	return true
}

// evenPrimaries passes one primary from a member to one that has two fewer. It moves no data.
func (s *spread) evenPrimaries() bool {
	primaries := s.primaries()
	busiestFirst := slices.SortedStableFunc(slices.Values(s.members), func(a, b string) int { return primaries[b] - primaries[a] })
	return slices.ContainsFunc(busiestFirst, func(from string) bool {
		return s.passPrimary(from, func(to string) bool { return primaries[to] < primaries[from]-1 })
	})
}

// passPrimary finds the shortest chain of hand-overs from a member to one with room, in
// which each member on the way gives one partition and takes another.
func (s *spread) passPrimary(from string, hasRoom func(string) bool) bool {
	reachedBy := map[string]*messages.Placement{from: nil}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		if taker := queue[0]; hasRoom(taker) {
			for partition := reachedBy[taker]; partition != nil; partition = reachedBy[taker] {
				giver := partition.Target[0]
				lead(partition, taker)
				taker = giver
			}
			return true
		}
		for _, partition := range s.partitions {
			if partition.Target[0] != queue[0] {
				continue
			}
			for _, backup := range partition.Target[1:] {
				if _, reached := reachedBy[backup]; !reached {
					reachedBy[backup] = partition
					queue = append(queue, backup)
				}
			}
		}
	}
	return false
}

func (s *spread) primaries() map[string]int {
	counts := map[string]int{}
	for _, partition := range s.partitions {
		counts[partition.Target[0]]++
	}
	return counts
}

// lead makes one of a partition's targets its primary.
func lead(partition *messages.Placement, id string) {
	place := slices.Index(partition.Target, id)
	partition.Target[0], partition.Target[place] = id, partition.Target[0]
}

// trueFirst orders true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
