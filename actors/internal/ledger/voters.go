package ledger

import (
	"cmp"
	"slices"

	"github.com/troupe-db/troupe/messages"
)

const maxVoters = 5

// WantedVoters lists the members that should vote: one, three or five, since an even number
// survives no more failures than one fewer. The leader, if named, is the last to lose its vote.
//
// A voter that is down or stopping keeps its vote for its return, unless an active member
// can take it or the active voters would be no majority.
func WantedVoters(cluster *messages.ClusterMap, leader string) []string {
	candidates := slices.DeleteFunc(slices.Clone(cluster.Members), func(m *messages.Member) bool {
		return !m.IsActive() && (!m.Voter || m.Intent == messages.Member_LEAVE)
	})
	slices.SortStableFunc(candidates, func(a, b *messages.Member) int {
		return cmp.Or(trueFirst(a.IsActive(), b.IsActive()), trueFirst(a.Voter, b.Voter), trueFirst(a.Id == leader, b.Id == leader))
	})
	active := len(membersWhere(cluster, (*messages.Member).IsActive))
	if active == 0 {
		return Voters(cluster)
	}
	seats := oddSeats(len(candidates))
	if active <= seats/2 {
		seats = oddSeats(active)
	}
	return membersWhere(cluster, func(m *messages.Member) bool { return slices.Contains(candidates[:seats], m) })
}

func oddSeats(members int) int { return min(members-1+members%2, maxVoters) }

// Voters lists the members that vote.
func Voters(cluster *messages.ClusterMap) []string {
	return membersWhere(cluster, (*messages.Member).GetVoter)
}

// VotersSettled reports that no vote needs to change hands.
func VotersSettled(cluster *messages.ClusterMap) bool {
	return slices.Equal(Voters(cluster), WantedVoters(cluster, ""))
}
