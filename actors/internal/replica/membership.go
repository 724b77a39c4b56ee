package replica

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
)

// reconfigure takes the next step from the in-sync set towards the targets:
// shed the copies that hold writes up, admit those that have caught up, hand
// over to the first target, and last shed the copies that are no longer wanted.
func (r *Replica) reconfigure() {
	a, p := &r.assignment, r.primary
	if r.proposal != nil || r.atRest() {
		return
	}
	inSync, admitting := r.nextInSync()
	heir := r.heir()
	p.successor = nil
	switch {
	case !sameMembers(inSync, a.InSync):
		r.proposeInSync(inSync)
	case admitting:
		// Wait for it: copies that start together then join in one change.
	case heir != nil:
		r.handOver(heir)
	case len(a.Targets) > 0 && a.Targets[0] == r.config.Self && containsAll(a.InSync, a.Targets):
		r.proposeInSync(a.Targets)
	}
}

// atRest reports whether the partition is where placement wants it.
func (r *Replica) atRest() bool {
	a, followers := &r.assignment, r.primary.followers
	if len(a.Targets) != len(followers)+1 || len(a.InSync) != len(a.Targets) || a.Targets[0] != r.config.Self {
		return false
	}
	return !slices.ContainsFunc(followers, func(f *follower) bool { return f.unfit })
}

// nextInSync returns the copies that deserve to be in sync, and whether
// another is about to.
func (r *Replica) nextInSync() (members []Member, admitting bool) {
	members = append(members, r.config.Self)
	for _, f := range r.primary.followers {
		if slices.Contains(r.assignment.InSync, f.member) {
			if !f.unfit {
				members = append(members, f.member)
			}
			continue
		}
		// Under steady writes a copy draws level only if they wait for it.
		f.counted, f.unfit = !f.unfit && r.isNear(f), false
		if f.counted && f.durable >= r.primary.committed {
			members = append(members, f.member)
		} else if f.counted {
			admitting = true
		}
	}
	return members, admitting
}

// isNear reports whether a copy is close enough for writes to wait for it. It
// must answer by the present map: by an older one it may yet discard its data.
func (r *Replica) isNear(f *follower) bool {
	return f.phase == streaming && f.revision == r.assignment.Revision &&
		f.durable >= r.primary.entrance && r.log.continues(f.sent) && r.log.bytesAfter(f.durable) <= nearBytes
}

// heir returns the backup that should be primary, if it is ready to be.
func (r *Replica) heir() *follower {
	a := &r.assignment
	if len(a.Targets) == 0 || !slices.Contains(a.InSync, a.Targets[0]) {
		return nil
	}
	if f := r.primary.follower(a.Targets[0]); f != nil && f.phase == streaming {
		return f
	}
	return nil
}

// handOver stops serving, and once all is committed asks that the heir lead.
// Because this copy stopped first, the heir need not wait for its lease to end.
func (r *Replica) handOver(heir *follower) {
	r.primary.successor = heir
	if r.settled() {
		r.proposeEpoch(heir.member, r.assignment.InSync)
	}
}

// surrender passes the lead from a copy with a fault to any other in sync.
func (r *Replica) surrender() {
	others := slices.DeleteFunc(slices.Clone(r.assignment.InSync), func(m Member) bool { return m == r.config.Self })
	if len(others) > 0 {
		r.proposeEpoch(others[0], others)
	}
}

func (r *Replica) proposeInSync(inSync []Member) {
	r.propose(&messages.ChangePartition{
		Partition: r.config.Partition, Revision: r.assignment.Revision, Primary: r.config.Self, InSync: inSync,
	})
}

func (r *Replica) proposeEpoch(primary Member, inSync []Member) {
	r.propose(&messages.ChangePartition{
		Partition: r.config.Partition, Revision: r.assignment.Revision, Primary: primary, InSync: inSync,
		NewEpoch: true, Floor: r.config.State.Floor(),
	})
}

func (r *Replica) propose(change *messages.ChangePartition) {
	r.proposal, r.proposedAt = change, r.ticks
	r.config.Propose(change)
}

func containsAll(set, members []Member) bool {
	return !slices.ContainsFunc(members, func(m Member) bool { return !slices.Contains(set, m) })
}

func sameMembers(a, b []Member) bool {
	return len(a) == len(b) && containsAll(a, b)
}
