package fragment

import (
	"sync"
	"sync/atomic"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/messages"
)

// CreditWindow is how many bytes of a stage's rows a node may have sent that are not yet consumed.
const CreditWindow = 1 << 20

// stage is the runs of one stage of a query on one node.
//
// All of them take their snapshots at once, so that a partition which then moves away still
// serves its run. But only as many as there are cores have a seat and compute: the next one
// then inherits warm buffers, and a query that wants few rows never starts the rest.
type stage struct {
	*Stage
	query   *query
	number  int
	readers []*messages.StageSite
	// owners is, for a repartition, the address at which the reading stage runs on each partition, if it does.
	owners []string
	// reducer is nil unless the stage runs there.
	reducer Reducer
	runs    []run
	relay   exec.Relay

	// spent is the nanoseconds that the runs have taken so far.
	spent atomic.Int64
	// inFlight is the bytes sent for which no credit has come back.
	inFlight atomic.Int64
	stopped  atomic.Bool
	// outgrewTrial says that some run did not end in its first morsel.
	outgrewTrial atomic.Bool

	mutex      sync.Mutex
	freeSeats  int
	standing   []*run
	unfinished int
	reported   bool
	profiles   []*messages.OperatorProfile
}

func newStage(q *query, start *messages.StartStage, reducer Reducer) *stage {
	s := &stage{
		Stage: q.plan.Stages[start.Stage], query: q, number: int(start.Stage),
		readers: start.Readers, reducer: reducer, freeSeats: q.node.turns.cores,
	}
	partitions := start.Partitions
	if reducer != nil {
		partitions = []uint32{0}
	}
	s.runs, s.unfinished = make([]run, len(partitions)), len(partitions)
	for i, partition := range partitions {
		s.runs[i].stage, s.runs[i].partition = s, int(partition)
	}
	s.relay.Expect(len(s.runs))
	if s.Delivery == messages.Stage_DELIVERY_REPARTITION {
		s.owners = ownersAmong(start.Readers, q.plan.Partitions)
	}
	return s
}

func ownersAmong(sites []*messages.StageSite, partitions int) []string {
	owners := make([]string, partitions)
	for _, site := range sites {
		for _, partition := range site.Partitions {
			if int(partition) < partitions {
				owners[partition] = site.Address
			}
		}
	}
	return owners
}

func (s *stage) start() {
	for i := range s.runs {
		s.runs[i].submit()
	}
}

// isLong reports that the stage has had its free morsel, and must now take turns with other queries.
func (s *stage) isLong() bool { return s.spent.Load() > int64(morsel) }

// isOnTrial reports that the runs have all been tiny so far. Such runs, of which an index
// look-up has many, are done one after another by whoever starts them, with no hand-offs.
func (s *stage) isOnTrial() bool { return !s.outgrewTrial.Load() && !s.isLong() }

// seat reports whether a run may compute. If not, it is woken when it may.
func (s *stage) seat(r *run) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case r.seated || r.standing:
	case s.freeSeats > 0:
		s.freeSeats--
		r.seated = true
	default:
		r.standing = true
		s.standing = append(s.standing, r)
	}
	return r.seated
}

// leave notes that a run has ended, and passes its seat on.
func (s *stage) leave(r *run) {
	var next *run
	s.mutex.Lock()
	s.unfinished--
	if r.seated && len(s.standing) > 0 {
		next, s.standing = s.standing[0], s.standing[1:]
		next.seated = true
	} else if r.seated {
		s.freeSeats++
	}
	s.mutex.Unlock()
	if next != nil {
		next.wake()
	}
	s.reportIfDone()
}

// reportIfDone tells the reducer once every row has arrived. Gathered rows
// precede the news on its own way; exchanged rows have arrived when credited.
func (s *stage) reportIfDone() {
	s.mutex.Lock()
	done := s.unfinished == 0 && !s.reported && (s.Delivery == messages.Stage_DELIVERY_GATHER || s.inFlight.Load() == 0)
	s.reported = s.reported || done
	s.mutex.Unlock()
	if q := s.query; done && !q.over.Load() {
		q.node.reply(q.reducer, &messages.StageDone{Stage: uint32(s.number), ScannedRows: q.unreportedRows(), Profiles: s.profiles})
	}
}

func (s *stage) credit(bytes int64) {
	if s.inFlight.Add(-bytes)+bytes >= CreditWindow {
		s.wakeAll()
	}
	s.reportIfDone()
}

func (s *stage) stop() {
	s.stopped.Store(true)
	s.wakeAll()
}

func (s *stage) wakeAll() {
	for i := range s.runs {
		s.runs[i].wake()
	}
}

func (s *stage) addProfile(profile *messages.OperatorProfile) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.profiles = append(s.profiles, profile)
}
