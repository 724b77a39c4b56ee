package placement

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	// seedPatience is how long a new node looks for a cluster that should exist already.
	seedPatience = 30 * time.Second
	// complaintInterval is how often a waiting node says why it waits.
	complaintInterval = 5 * time.Second
	lastProbeDelay    = 200 * time.Millisecond
)

// election is how nodes with the same seeds and no cluster pick one founder. Each backs the
// first seed that answers it, and a seed founds the cluster when all the expected nodes back
// it. No node backs a seed that comes after itself, so they cannot all back two.
type election struct {
	mutex   sync.Mutex
	choice  string
	backers map[string]bool // by address, so that a node that restarts counts once
}

func (e *election) chosen() string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.choice
}

// choose records this node's choice, and returns how many others back this node.
func (e *election) choose(founder string) (backers int) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.choice = founder
	return len(e.backers)
}

func (e *election) count(address string, backsThisNode bool) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.backers == nil {
		e.backers = map[string]bool{}
	}
	if backsThisNode {
		e.backers[address] = true
	} else {
		delete(e.backers, address)
	}
}

// Introduce says who this node is.
func (s *Service) Introduce() *messages.Introduction {
	return &messages.Introduction{
		ClusterId: s.config.Identity.current().Cluster, Founder: s.founder.chosen(),
		Member: s.self.Id, Address: s.self.Address, Incarnation: s.self.Incarnation,
	}
}

// Meet learns from another node's introduction where it is, or whom it backs.
func (s *Service) Meet(other *messages.Introduction) {
	switch cluster := s.config.Identity.current().Cluster; {
	case other.GetMember() == "" || other.Member == s.self.Id || other.ClusterId != cluster:
	case cluster == "":
		s.founder.count(other.Address, other.Founder == s.self.Id)
	default:
		if err := s.config.Identity.locate(&messages.Member{Id: other.Member, Address: other.Address, Incarnation: other.Incarnation}); err != nil {
			s.config.Logger.Error("cannot save a member's address", "error", err)
		}
	}
}

// probe asks who is at each address. It returns the answers in order, and why any is missing.
func (s *Service) probe(ctx context.Context, addresses []string) ([]*messages.Introduction, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*s.config.beat())
	defer cancel()
	answers, failures := make([]*messages.Introduction, len(addresses)), make([]error, len(addresses))
	var probes sync.WaitGroup
	for i, address := range addresses {
		probes.Go(func() { answers[i], failures[i] = s.config.Network.Probe(ctx, address) })
	}
	probes.Wait()
	return slices.DeleteFunc(answers, func(answer *messages.Introduction) bool { return answer == nil }), errors.Join(failures...)
}

// discover gives a new member its cluster: that of a seed, or one that it founds.
func (s *Service) discover(ctx context.Context) error {
	if len(s.config.Seeds) == 0 {
		return s.found()
	}
	began, complained := time.Now(), time.Now()
	for delay := firstRetryDelay; ; delay = min(2*delay, lastProbeDelay) {
		seeds, trouble := s.probe(ctx, s.config.Seeds)
		if i := slices.IndexFunc(seeds, func(seed *messages.Introduction) bool { return seed.ClusterId != "" }); i >= 0 {
			return s.enter(seeds[i].ClusterId, seeds)
		}
		if s.isElected(seeds) {
			return s.found()
		}
		trouble = cmp.Or(trouble, schema.Errorf(schema.CodeUnavailable, "none of the nodes to join has a cluster yet"))
		if errors.Is(trouble, schema.CodeProtocol) || errors.Is(trouble, schema.CodeBadLogin) || s.config.Expect == 0 && time.Since(began) > seedPatience {
			return schema.Within(trouble, "cannot join")
		}
		if time.Since(complained) > complaintInterval {
			s.config.Logger.Warn("waiting for other nodes", "expect", s.config.Expect, "reason", trouble)
			complained = time.Now()
		}
		if err := s.pause(ctx, delay); err != nil {
			return err
		}
	}
}

// isElected backs the first of the seeds that answered, and reports whether this node has won.
func (s *Service) isElected(seeds []*messages.Introduction) bool {
	if s.config.Expect == 0 || len(seeds) == 0 {
		return false
	}
	backers := s.founder.choose(seeds[0].Member)
	return seeds[0].Member == s.self.Id && 1+backers >= s.config.Expect
}

func (s *Service) found() error {
	return s.config.Identity.update(func(saved *savedIdentity) { saved.Cluster, saved.Founder = newID(), true })
}

func (s *Service) enter(cluster string, seeds []*messages.Introduction) error {
	err := s.config.Identity.update(func(saved *savedIdentity) { saved.Cluster = cluster })
	for _, seed := range seeds {
		s.Meet(seed)
	}
	return err
}

// reintroduce tells the seeds and the known members where this one is now, and learns the
// same of them, until the context ends. After a restart any of them may have moved.
func (s *Service) reintroduce(ctx context.Context) error {
	cluster := s.config.Identity.current().Cluster
	for complained := time.Now(); ; {
		seeds, _ := s.probe(ctx, s.config.Seeds)
		for _, seed := range seeds {
			if seed.ClusterId != "" && seed.ClusterId != cluster {
				return schema.Errorf(schema.CodeWrongCluster, "node %s belongs to cluster %s, and this node's data to cluster %s", seed.Address, seed.ClusterId, cluster)
			}
		}
		members, _ := s.probe(ctx, s.config.Identity.addresses())
		for _, other := range append(seeds, members...) {
			s.Meet(other)
		}
		if time.Since(complained) > complaintInterval {
			s.config.Logger.Warn("waiting for a majority of the cluster's voters", "addresses", s.config.Identity.addresses())
			complained = time.Now()
		}
		if s.pause(ctx, lastProbeDelay) != nil {
			return nil
		}
	}
}
