package node

import (
	"context"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/remote/transport"
)

// proceduresOf gives each client a runner, whose way to the data is a pipe to a twin of that client's session.
func proceduresOf(functions *function.Registry, server *transport.Server) func(actors.Twin) actors.Procedures {
	return func(twin actors.Twin) actors.Procedures {
		pipe := func(config transport.DialConfig) *transport.Conn {
			return server.Pipe(func(inside *actor.PID) transport.Session { return twin(inside) }, config)
		}
		return functions.NewRunner(func(ctx context.Context) (*client.Grid, error) {
			return client.Connect(ctx, server.Address(), client.Inside(pipe))
		})
	}
}
