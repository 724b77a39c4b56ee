package placement

import (
	"maps"
	"sync"
	"time"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
)

// silenceWatch knows how long ago this node applied each member's last renewal. That is
// always after the member began to time its lease, so every node's figure is safe to act on.
type silenceWatch struct {
	mutex sync.Mutex
	heard map[string]heard
}

type heard struct {
	renewals uint64
	at       time.Time
}

func newSilenceWatch() *silenceWatch { return &silenceWatch{heard: map[string]heard{}} }

// note records the renewals in a state, forgetting the members that are not up in it.
func (w *silenceWatch) note(state *ledger.State, now time.Time) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for id, lease := range state.Leases {
		if w.heard[id].renewals != lease.Renewals {
			w.heard[id] = heard{renewals: lease.Renewals, at: now}
		}
	}
	maps.DeleteFunc(w.heard, func(id string, _ heard) bool { return !state.Map.Member(id).IsUp() })
}

// silentFor gives the renewal counts of the members that are up but silent for that long.
func (w *silenceWatch) silentFor(span time.Duration, now time.Time) map[string]uint64 {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	silent := map[string]uint64{}
	for id, last := range w.heard {
		if now.Sub(last.at) >= span {
			silent[id] = last.renewals
		}
	}
	return silent
}

// watchMembers marks silent members down while this node leads.
func (s *Service) watchMembers() {
	beat := s.config.beat()
	lastLook, listeningSince := time.Now(), time.Now()
	for s.pause(s.lifetime, beat/5) == nil {
		now := time.Now()
		// Silence says nothing about the others while there was no leader, or this one stalled.
		if !s.raft.leads() || now.Sub(lastLook) > 2*beat {
			listeningSince = now
		}
		lastLook = now
		if now.Sub(listeningSince) >= 2*beat {
			s.expireSilent(now)
		}
	}
}

// expireSilent marks down together the members that died together. One by one, a dead
// backup would be promoted, and its partition would then wait for that member alone.
func (s *Service) expireSilent(now time.Time) {
	timeout := s.config.FailureTimeout
	dead := s.silence.silentFor(timeout, now)
	dying := s.silence.silentFor(timeout-2*s.config.beat(), now)
	delete(dead, s.self.Id)
	delete(dying, s.self.Id)
	if len(dead) > 0 && len(dying) == len(dead) {
		s.commit(&messages.Command{Action: &messages.Command_Expire_{Expire: &messages.Command_Expire{Renewals: dead}}})
	}
}
