package node

import (
	"cmp"
	"context"
	"net"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors"
	"github.com/troupe-db/troupe/remote/security"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
)

// listen binds the node's port, if it may serve at that address.
func listen(config Config, system *actor.ActorSystem, identity *security.Identity) (*transport.Server, error) {
	settings := transport.ServerConfig{Listen: config.Listen, Advertise: config.Advertise, System: system, Logger: config.Logger}
	if identity != nil {
		settings.Security = identity
	}
	server, err := transport.Listen(settings)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(config.checkBound(server.BoundAddress()), identity.CheckAdvertised(server.Address())); err != nil {
		server.Close()
		return nil, err
	}
	return server, nil
}

// checkBound keeps other machines from reaching any port of an open node.
func (c Config) checkBound(address net.Addr) error {
	if c.Security != "" || address.(*net.TCPAddr).IP.IsLoopback() {
		return nil
	}
	return schema.Errorf(schema.CodeBadArgument,
		"%s is not a loopback address, so it needs TLS and users: make them with troupe secure, and start with --security", address)
}

func reception(cast *actors.Node) transport.Reception {
	return func(ctx context.Context, user, password string) (transport.SessionOpener, error) {
		caller, err := cast.LogIn(ctx, user, password)
		if err != nil {
			return nil, err
		}
		return func(client *actor.PID) transport.Session { return cast.OpenSession(client, caller) }, nil
	}
}
