package ledger

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/troupe-db/troupe/messages"
)

// Placed reports that the cluster has had the members it expected, and so has partitions.
func (s *State) Placed() bool { return len(s.Map.Partitions) > 0 && s.Map.Partitions[0].Epoch > 0 }

// settle brings the partitions in line with the members, after a command on the map before.
func (s *State) settle(before *messages.ClusterMap) {
	active := membersWhere(s.Map, (*messages.Member).IsActive)
	switch {
	case len(active) == 0:
	case !s.Placed() && len(active) >= int(s.Expect):
		retarget(s.Map, active)
		for _, placement := range s.Map.Partitions {
			startEmpty(placement)
		}
	case s.Placed() && (s.Map.Backups != before.Backups || !slices.Equal(active, membersWhere(before, (*messages.Member).IsActive))):
		retarget(s.Map, active)
	}
	for number, placement := range s.Map.Partitions {
		s.failOver(placement)
		if number >= len(before.Partitions) {
			placement.Revision = 1
		} else if old := before.Partitions[number]; !proto.Equal(placement, old) {
			placement.Revision = old.Revision + 1
		}
	}
}

// failOver leaves a partition with a primary and in-sync copies that are all up. If none is
// up it keeps them all listed, since the first to return will have every acknowledged write.
func (s *State) failOver(placement *messages.Placement) {
	if placement.Primary != "" && s.isDown(placement.Primary) {
		s.depose(placement)
	}
	survivors := slices.DeleteFunc(slices.Clone(placement.InSync), s.isDown)
	if len(survivors) == 0 {
		return
	}
	placement.InSync = survivors
	if placement.Primary != "" {
		return
	}
	if wanted := slices.IndexFunc(placement.Target, placement.Holds); wanted >= 0 {
		promote(placement, placement.Target[wanted])
	} else {
		promote(placement, survivors[0])
	}
}

func (s *State) isDown(id string) bool { return !s.Map.Member(id).IsUp() }

// depose takes a partition from a primary that can no longer say how far its clock went.
func (s *State) depose(placement *messages.Placement) {
	placement.VersionFloor = max(placement.VersionFloor, s.Leases[placement.Primary].GetCeiling())
	placement.Primary = ""
}

func promote(placement *messages.Placement, id string) {
	placement.Primary = id
	placement.Epoch++
}

// startEmpty begins a partition with no rows, which every target therefore holds.
func startEmpty(placement *messages.Placement) {
	promote(placement, placement.Target[0])
	placement.InSync, placement.Origin = slices.Clone(placement.Target), placement.Epoch
}

func (s *State) acceptLoss() {
	for _, placement := range s.Map.Partitions {
		if placement.Lost() && !slices.ContainsFunc(placement.Target, s.isDown) {
			startEmpty(placement)
		}
	}
}

// Superseded reports a primary's request that can never apply any more.
func (s *State) Superseded(change *messages.ChangePartition) bool {
	return change != nil && int(change.Partition) < len(s.Map.Partitions) && change.Revision < s.Map.Partitions[change.Partition].Revision
}

// withChange does what a primary asks, if the placement is still the one it saw. A hand-over
// to a member that is down changes only the revision.
//
// A rebalance brings these by the thousand, so the result shares all that they leave alone.
func (s *State) withChange(change *messages.ChangePartition) *State {
	if s.Map.Primary(int(change.Partition)) == nil || change.Revision != s.Map.Partitions[change.Partition].Revision {
		return s
	}
	placement := proto.CloneOf(s.Map.Partitions[change.Partition])
	placement.Revision++
	if inSync := slices.DeleteFunc(slices.Clone(change.InSync), s.isDown); slices.Contains(inSync, change.Primary) {
		placement.InSync = inSync
		if change.NewEpoch || change.Primary != placement.Primary {
			promote(placement, change.Primary)
			placement.VersionFloor = max(placement.VersionFloor, change.Floor)
		}
	}
	next := &State{Ledger: shallowCopy(s.Ledger), Catalog: s.Catalog}
	next.Map = shallowCopy(s.Map)
	next.Map.Version++
	next.Map.Partitions = slices.Clone(s.Map.Partitions)
	next.Map.Partitions[change.Partition] = placement
	return next
}

func shallowCopy[M proto.Message](original M) M {
	duplicate := original.ProtoReflect().New()
	original.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		duplicate.Set(field, value)
		return true
	})
	return duplicate.Interface().(M)
}
