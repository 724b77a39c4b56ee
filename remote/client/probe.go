package client

import (
	"context"
	"time"
)

const (
	// watchInterval is how often each linked node is asked for its map, which also shows that it is alive.
	watchInterval = 500 * time.Millisecond
	// hurriedInterval is the least time between two rounds, when requests are failing.
	hurriedInterval = 10 * time.Millisecond
	// silenceLimit ends a link that no map has condemned, as when the client's own network is at fault.
	silenceLimit = 10 * time.Second
)

// watch keeps the map fresh until the client closes.
func (g *Grid) watch() {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-g.life.Done():
			return
		case <-ticker.C:
		case <-g.mapIsStale:
		}
		for _, e := range g.routes.Load().known {
			for l := range e.links {
				if l.probing.CompareAndSwap(false, true) {
					go g.probe(l)
				}
			}
		}
		// A client whose only link goes silent needs another to learn of the failover.
		for _, e := range g.routes.Load().active {
			_, _ = e.startDial()
		}
		time.Sleep(hurriedInterval)
	}
}

func (g *Grid) probe(l *link) {
	defer l.probing.Store(false)
	ctx, cancel := context.WithTimeout(g.life, silenceLimit)
	defer cancel()
	if heard := l.heard.Load(); g.fetchMap(ctx, l) != nil && l.heard.Load() == heard {
		l.conn.Close()
	}
}

// refreshSoon asks for a round of watch now.
func (g *Grid) refreshSoon() {
	select {
	case g.mapIsStale <- struct{}{}:
	default:
	}
}
