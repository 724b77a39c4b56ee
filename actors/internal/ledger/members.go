package ledger

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// DefaultPartitions is the number of partitions of a cluster whose founder names none.
const DefaultPartitions = 32

func (s *State) join(command *messages.Command_Join) error {
	if s.Map.ClusterId == "" && command.Founder {
		s.found(command)
	}
	if err := s.admissible(command); err != nil {
		return err
	}
	joining := command.Member
	member := s.Map.Member(joining.Id)
	switch {
	case member == nil:
		member = proto.CloneOf(joining)
		s.Map.Members = append(s.Map.Members, member)
		if s.Leases == nil {
			s.Leases = map[string]*messages.Ledger_Lease{}
		}
		s.Leases[member.Id] = &messages.Ledger_Lease{}
	case joining.Incarnation > member.Incarnation:
		s.restart(member, joining)
	default:
		return nil
	}
	s.Leases[member.Id].Renewals++
	s.displace(member)
	return nil
}

func (s *State) found(command *messages.Command_Join) {
	s.Map.ClusterId, s.Map.Backups, s.Expect = command.ClusterId, command.Backups, command.Expect
	s.FailureTimeoutNanos = command.FailureTimeoutNanos
	partitions := min(cmp.Or(command.Partitions, DefaultPartitions), schema.MaxPartitions)
	for range partitions + 1 { // One more is the replicated partition.
		s.Map.Partitions = append(s.Map.Partitions, &messages.Placement{})
	}
}

func (s *State) admissible(command *messages.Command_Join) error {
	joining, partitions := command.Member, len(s.Map.Partitions)-1
	switch {
	case joining.GetId() == "" || joining.Address == "":
		return schema.Errorf(schema.CodeProtocol, "a member needs an id and an address")
	case s.Map.ClusterId == "":
		return schema.Errorf(schema.CodeUnavailable, "the cluster is still being founded")
	case command.ClusterId != s.Map.ClusterId:
		return schema.Errorf(schema.CodeWrongCluster, "this is cluster %s, not %s", s.Map.ClusterId, command.ClusterId)
	case slices.Contains(s.Removed, joining.Id):
		return schema.Errorf(schema.CodeWrongCluster, "member %s was removed from the cluster: start the node with an empty data folder", joining.Id)
	case command.Partitions != 0 && int(command.Partitions) != partitions:
		return schema.Errorf(schema.CodeBadArgument, "the cluster has %d partitions, not %d: their number is fixed at its creation", partitions, command.Partitions)
	case command.FailureTimeoutNanos != s.FailureTimeoutNanos:
		return schema.Errorf(schema.CodeBadArgument, "the cluster's failure time-out is %v, and all its nodes need the same", time.Duration(s.FailureTimeoutNanos))
	case len(s.Map.Members) > 0 && s.Map.Members[0].Durable != joining.Durable:
		return schema.Errorf(schema.CodeBadArgument, "durable and --in-memory nodes cannot be in one cluster")
	}
	return nil
}

// restart gives the partitions of a restarted primary a new epoch, since its backups may
// hold records that never reached its own disk. Its old process is gone, and its lease too.
func (s *State) restart(member, joining *messages.Member) {
	member.Address, member.Incarnation, member.State = joining.Address, joining.Incarnation, messages.Member_UP
	if member.Intent == messages.Member_STOP {
		member.Intent = messages.Member_STAY
	}
	for _, placement := range s.Map.Partitions {
		if placement.Primary == member.Id {
			s.depose(placement)
			promote(placement, member.Id)
		}
	}
}

// displace gives no more work to whoever had the address of a member that has just started.
// One without a disk can never return.
func (s *State) displace(by *messages.Member) {
	for _, other := range s.Map.Members {
		switch {
		case other == by || other.Address != by.Address:
		case other.Durable:
			other.Intent = max(other.Intent, messages.Member_STOP)
		default:
			other.Intent = messages.Member_LEAVE
		}
	}
}

// process finds a member, provided that it has not started again since that incarnation.
func (s *State) process(id string, incarnation uint64) (*messages.Member, error) {
	member := s.Map.Member(id)
	switch {
	case member == nil:
		return nil, schema.Errorf(schema.CodeClosed, "member %s was removed from the cluster", id)
	case member.Incarnation != incarnation:
		return nil, schema.Errorf(schema.CodeWrongCluster, "member %s has started again, at %s", id, member.Address)
	}
	return member, nil
}

func (s *State) renew(command *messages.Command_Renew) error {
	member, err := s.process(command.Member, command.Incarnation)
	if err != nil {
		return err
	}
	if !member.IsUp() && member.Intent == messages.Member_STOP {
		return schema.Errorf(schema.CodeClosed, "member %s has stopped", member.Id)
	}
	member.State = messages.Member_UP
	lease := s.Leases[member.Id]
	lease.Renewals++
	lease.Ceiling = max(lease.Ceiling, command.Ceiling)
	return nil
}

func (s *State) expire(command *messages.Command_Expire) {
	for _, member := range s.Map.Members {
		if seen, named := command.Renewals[member.Id]; named && seen == s.Leases[member.Id].Renewals {
			member.State = messages.Member_DOWN
		}
	}
}

func (s *State) stopped(command *messages.Command_Stopped) error {
	member, err := s.process(command.Member, command.Incarnation)
	if err == nil {
		member.State, member.Intent = messages.Member_DOWN, max(member.Intent, messages.Member_STOP)
		s.remove(member.Id)
	}
	return err
}

func (s *State) depart(command *messages.Command_Depart) error {
	member, intent, signalled := s.Map.Member(command.Member), command.Intent, command.Incarnation != 0
	switch {
	case member == nil:
		return schema.Errorf(schema.CodeBadArgument, "the cluster has no member %s", command.Member)
	case signalled && command.Incarnation != member.Incarnation:
		return nil
	case signalled && !HasHeir(s.Map, member.Id):
		intent = messages.Member_STOP // The others that are stopping need wait for it no longer.
	case !HasHeir(s.Map, member.Id):
		return schema.Errorf(schema.CodeBadArgument, "no other node is up to take over from %s", member.Address)
	case !member.IsUp() && holdsAny(s.Map, member.Id):
		return schema.Errorf(schema.CodePartitionLost, "%s is down with copies that no running node has: start it, or run troupe accept-loss", member.Address)
	}
	member.Intent = max(member.Intent, intent)
	return nil
}

func (s *State) remove(id string) {
	member := s.Map.Member(id)
	if !Removable(s.Map, member) {
		return
	}
	s.Map.Members = slices.DeleteFunc(s.Map.Members, func(m *messages.Member) bool { return m == member })
	delete(s.Leases, id)
	if member.Durable {
		s.Removed = append(s.Removed, id)
	}
}

// HasHeir reports whether some other member could take over a member's partitions.
func HasHeir(cluster *messages.ClusterMap, id string) bool {
	return slices.ContainsFunc(cluster.Members, func(m *messages.Member) bool { return m.Id != id && m.IsActive() })
}

// Removable reports a drained member that is down. One that is up may still run statements,
// which need the map, so it says itself when it has stopped.
func Removable(cluster *messages.ClusterMap, member *messages.Member) bool {
	return Drained(cluster, member) && !member.IsUp()
}

// Drained reports a leaving member that has neither a copy nor a vote left.
func Drained(cluster *messages.ClusterMap, member *messages.Member) bool {
	return member.GetIntent() == messages.Member_LEAVE && !member.Voter && !holdsAny(cluster, member.Id)
}

func holdsAny(cluster *messages.ClusterMap, id string) bool {
	return slices.ContainsFunc(cluster.Partitions, func(p *messages.Placement) bool { return p.Holds(id) })
}

// membersWhere lists the ids of the members that pass a test, oldest first.
func membersWhere(cluster *messages.ClusterMap, test func(*messages.Member) bool) (ids []string) {
	for _, member := range cluster.Members {
		if test(member) {
			ids = append(ids, member.Id)
		}
	}
	return ids
}
