package harness

import (
	"context"
	"errors"
	"syscall"

	"github.com/troupe-db/troupe/remote/node"
)

// startEmbedded runs a node in this process as troupe start would in its own.
func startEmbedded(config node.Config) *run {
	r := newRun()
	alive, kill := context.WithCancel(context.Background())
	serving, terminate := context.WithCancel(alive)
	r.signal = func(signal syscall.Signal) {
		if signal == syscall.SIGKILL {
			kill()
		}
		terminate()
	}
	if r.embedded, r.err = node.Open(config); r.err != nil {
		close(r.exited)
		return r
	}
	go func() {
		defer close(r.exited)
		n := r.embedded
		if r.err = n.Join(serving); r.err == nil {
			close(r.ready)
			select {
			case <-serving.Done():
			case <-n.Done():
			}
		}
		if r.err == nil && alive.Err() == nil {
			r.err = errors.Join(n.Err(), n.Stop(alive))
		} else {
			r.err = errors.Join(r.err, n.Close())
		}
	}()
	return r
}
