package node

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/remote/web"
)

func (n *Node) serveHTTP(config Config, system *actor.ActorSystem) error {
	listener, err := config.listenBeside("HTTP", config.HTTP, 2)
	if listener == nil {
		return err
	}
	n.web = web.Serve(listener, web.Config{System: system, Logger: config.Logger, Node: n.actors, TLS: n.identity.ServerTLS()})
	config.Logger.Info("serving the console", "url", n.web.URL())
	return nil
}

// ConsoleURL is where the node serves its console, metrics and health, or empty if it does not.
func (n *Node) ConsoleURL() string {
	if n.web == nil {
		return ""
	}
	return n.web.URL()
}
