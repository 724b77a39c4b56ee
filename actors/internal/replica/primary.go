package replica

import "slices"

// primary is the state of a copy that leads.
type primary struct {
	followers []*follower
	// committed never exceeds what every counted copy holds durably, so
	// promoting any of them loses no confirmed write.
	committed uint64
	// entrance is the least that a copy must hold to join the in-sync set. It
	// covers what earlier epochs committed, and every snapshot sent in this one,
	// so that no stray chunk can overwrite a copy that has joined.
	entrance uint64
	sessions uint64
	parked   queue[parkedReply]
	// successor is the backup that this copy is handing over to, or nil.
	successor *follower
}

type parkedReply struct {
	Reply
	until uint64
}

// lead acts on an assignment that names this copy as primary.
func (r *Replica) lead() {
	switch {
	case r.fault != nil:
		r.surrender()
	case r.primary == nil:
		// An empty entry opens the epoch. Every reply waits for it, and so for
		// whatever the last primary left uncommitted.
		r.add(Entry{Position: r.nextPosition()})
		r.primary = &primary{entrance: r.log.last.Sequence}
		r.enrol()
		r.config.State.Lead(r.assignment.Floor)
	default:
		r.enrol()
	}
}

// enrol makes the followers match the assignment.
func (r *Replica) enrol() {
	p := r.primary
	members := slices.Concat(r.assignment.InSync, r.assignment.Targets)
	slices.Sort(members)
	former := p.followers
	p.followers, p.successor = nil, nil
	for _, member := range slices.Compact(members) {
		if member == r.config.Self {
			continue
		}
		var f *follower
		if i := slices.IndexFunc(former, func(f *follower) bool { return f.member == member }); i >= 0 {
			f = former[i]
			former = slices.Delete(former, i, i+1)
		} else {
			f = &follower{member: member}
			r.restartStream(f, probing)
		}
		f.counted, f.unfit, f.advancedAt = slices.Contains(r.assignment.InSync, member), false, r.ticks
		p.followers = append(p.followers, f)
		r.probe(f)
	}
	for _, f := range former {
		f.closeSnapshot()
	}
}

func (r *Replica) stepDown() {
	p := r.primary
	if p == nil {
		return
	}
	if len(r.open) > 0 {
		// The state has these records, so the log must too: that is how the
		// next primary sees that this copy has diverged.
		r.add(Entry{Position{r.log.last.Epoch, r.log.last.Sequence + 1}, r.open})
		r.open = nil
	}
	r.primary = nil
	for _, f := range p.followers {
		f.closeSnapshot()
	}
	p.failParked(r.config.Deliver)
	r.config.State.Follow()
}

// Reply delivers a reply once every record appended so far is committed.
// Replies leave in the order in which they came.
func (r *Replica) Reply(reply Reply) {
	p := r.primary
	if p == nil || r.settled() {
		r.config.Deliver(reply, p != nil)
		return
	}
	p.parked.push(parkedReply{reply, r.End().Sequence})
}

// End returns the position of the entry that holds the latest record.
func (r *Replica) End() Position {
	if len(r.open) > 0 {
		return r.nextPosition()
	}
	return r.log.last
}

// Lag is the most entries that any follower has yet to confirm, or 0 unless this copy leads.
func (r *Replica) Lag() (entries uint64) {
	if r.primary == nil {
		return 0
	}
	for _, f := range r.primary.followers {
		entries = max(entries, r.log.last.Sequence-min(f.durable, r.log.last.Sequence))
	}
	return entries
}

// Settled reports whether the copy leads and a reply would leave at once.
func (r *Replica) Settled() bool {
	return r.primary != nil && r.settled()
}

func (r *Replica) settled() bool {
	p := r.primary
	return p.committed == r.log.last.Sequence && len(r.open) == 0 && p.parked.length == 0
}

// FailParked gives up on the parked replies. Their records stay in the log and
// may yet commit.
func (r *Replica) FailParked() {
	if r.primary != nil {
		r.primary.failParked(r.config.Deliver)
	}
}

func (p *primary) failParked(deliver func(Reply, bool)) {
	for range p.parked.length {
		deliver(p.parked.pop().Reply, false)
	}
}

// commit advances the commit point, and lets go of the replies and entries behind it.
func (r *Replica) commit() {
	p := r.primary
	everywhere, needed := r.durable, r.durable
	for _, f := range p.followers {
		if f.counted {
			everywhere = min(everywhere, f.durable)
		} else if f.phase != probing && r.log.bytesAfter(f.received) <= catchUpBytes {
			needed = min(needed, f.received)
		}
	}
	p.committed = max(p.committed, everywhere)
	r.log.trim(min(p.committed, needed))
	for p.parked.length > 0 && p.parked.at(0).until <= p.committed {
		r.config.Deliver(p.parked.pop().Reply, true)
	}
}
