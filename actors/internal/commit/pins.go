package commit

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// pin moves the transaction's snapshot to the latest of all nodes' clocks, and so past every write
// acknowledged so far. The first time, it also has them keep their undo. A node that goes down
// meanwhile is left out: whoever succeeds it was a backup, and has seen its acknowledged writes.
func (t *Transaction) pin(done func(error)) {
	again := t.at != 0
	if !again {
		t.pinnedMap = t.driver.network.Map()
		for _, member := range t.pinnedMap.GetMembers() {
			if member.State != messages.Member_DOWN {
				t.pinned = append(t.pinned, member.Id)
			}
		}
	}
	if len(t.pinned) == 0 {
		done(errNotJoined())
		return
	}
	pending, at := len(t.pinned), max(t.at, 1)
	for _, member := range t.pinned {
		c := t.driver.newCall(t)
		request := &messages.Pin{Transaction: t.name, Call: c.id, Again: again}
		c.send = func() bool { return t.driver.toMember(member, request) }
		c.done = func(message proto.Message, err error) {
			pinned, _ := message.(*messages.Pinned)
			at = max(at, schema.Version(pinned.GetAt()))
			if pending--; err != nil {
				t.Abort(err)
			} else if pending == 0 {
				t.at = at
				done(nil)
			}
		}
		c.send()
	}
}

// PinnedMap is the cluster as it was when a read-only transaction took its snapshot, or else nil.
// It tells where to read a partition that has moved since: see [messages.ClusterMap.FormerPrimary].
func (t *Transaction) PinnedMap() *messages.ClusterMap {
	if !t.options.ReadOnly {
		return nil
	}
	return t.pinnedMap
}

// toMember sends to a member's driver, unless the member is down.
func (d *Driver) toMember(id string, message proto.Message) bool {
	members := d.network.Map().GetMembers()
	i := slices.IndexFunc(members, func(member *messages.Member) bool { return member.Id == id })
	if i < 0 || members[i].State == messages.Member_DOWN {
		return false
	}
	d.network.ToNode(members[i], message)
	return true
}

func (d *Driver) pinHere(request *messages.Pin) *messages.Pinned {
	owner := ownerOf(request.Transaction)
	if _, pinned := d.pinAges[owner]; request.Again && !pinned {
		lost := schema.Errorf(schema.CodeConflict, "a node no longer holds the transaction's snapshot")
		return &messages.Pinned{Call: request.Call, Error: messages.FromError(lost)}
	}
	d.pinAges[owner] = 0
	return &messages.Pinned{Call: request.Call, At: uint64(d.clock.Pin(owner))}
}

func (d *Driver) renewHere(owner clock.Owner) {
	if _, pinned := d.pinAges[owner]; pinned {
		d.pinAges[owner] = 0
	}
}

func (d *Driver) unpinHere(owner clock.Owner) {
	delete(d.pinAges, owner)
	d.clock.Unpin(owner)
}

func (d *Driver) expirePins() {
	for owner := range d.pinAges {
		if d.pinAges[owner]++; d.pinAges[owner] > pinTicks {
			d.unpinHere(owner)
		}
	}
}

func errNotJoined() error {
	return schema.Errorf(schema.CodeUnavailable, "this node has not joined its cluster yet")
}
