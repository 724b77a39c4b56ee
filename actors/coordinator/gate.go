package coordinator

import "context"

// gate lets so many statements through at a time, and makes the others queue.
type gate chan struct{}

// enter waits for a place. Calling leave more than once does no harm.
func (g gate) enter(ctx context.Context) (leave func(), err error) {
	select {
	case g <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	inside := true
	return func() {
		if inside {
			inside = false
			<-g
		}
	}, nil
}
