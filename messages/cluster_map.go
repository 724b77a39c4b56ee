package messages

import "slices"

// Member finds a member by its id, or returns nil.
func (m *ClusterMap) Member(id string) *Member {
	for _, member := range m.GetMembers() {
		if member.Id == id {
			return member
		}
	}
	return nil
}

// Primary is the member that serves a partition, or nil if there is none.
func (m *ClusterMap) Primary(partition int) *Member {
	if partition < 0 || partition >= len(m.GetPartitions()) {
		return nil
	}
	return m.Member(m.Partitions[partition].Primary)
}

// Healthy reports that every partition has all its copies, and that none is moving.
func (m *ClusterMap) Healthy() bool {
	unsettled := func(p *Placement) bool { return !p.Settled() }
	return len(m.GetPartitions()) > 0 && !slices.ContainsFunc(m.Partitions, unsettled)
}

// LostPartitions lists the partitions that are lost.
func (m *ClusterMap) LostPartitions() []int {
	lost := []int{}
	for number, partition := range m.Partitions {
		if partition.Lost() {
			lost = append(lost, number)
		}
	}
	return lost
}

// IsUp reports a member that may hold a lease. A nil member is not up.
func (m *Member) IsUp() bool { return m != nil && m.State == Member_UP }

// IsActive reports a member that is up and means to stay, and so can be given work.
func (m *Member) IsActive() bool { return m.IsUp() && m.Intent == Member_STAY }

// Holds reports whether a member's copy has every acknowledged write.
func (p *Placement) Holds(member string) bool { return slices.Contains(p.InSync, member) }

// Lost reports a partition of which no in-sync copy is up.
func (p *Placement) Lost() bool { return p.Epoch > 0 && p.Primary == "" }

// Settled reports that the copies and the primary are where they should be.
func (p *Placement) Settled() bool {
	missing := func(member string) bool { return !p.Holds(member) }
	return len(p.Target) > 0 && p.Primary == p.Target[0] &&
		len(p.InSync) == len(p.Target) && !slices.ContainsFunc(p.Target, missing)
}

// Condition is the member's state and intent in a word, as operators see them.
func (m *Member) Condition() string {
	switch {
	case !m.IsUp():
		return "down"
	case m.Intent == Member_STOP:
		return "stopping"
	case m.Intent == Member_LEAVE:
		return "draining"
	default:
		return "up"
	}
}

// Healthy reports a healthy map that is known to be current, all of whose running members answer.
func (r *AdminReply) Healthy() bool {
	return r.GetMap().Healthy() && r.Error == nil && len(r.Unreachable) == 0
}

// FormerPrimary is the member at which a snapshot pinned under an earlier map must read a partition,
// if that has since moved to a member that had no copy of it then. Otherwise it is nil.
func (m *ClusterMap) FormerPrimary(pinned *ClusterMap, partition int) *Member {
	if pinned == nil || slices.Contains(pinned.Partitions[partition].InSync, m.Partitions[partition].Primary) {
		return nil
	}
	former := m.Member(pinned.Partitions[partition].Primary)
	if !former.IsUp() || former.Incarnation != pinned.Member(former.Id).Incarnation {
		return nil
	}
	return former
}
