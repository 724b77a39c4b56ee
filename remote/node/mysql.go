package node

import (
	"context"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/remote/mysql"
	"github.com/troupe-db/troupe/remote/transport"
)

func (n *Node) serveMySQL(config Config, system *actor.ActorSystem) error {
	listener, err := config.listenBeside("the MySQL protocol", config.MySQL, 1)
	if listener == nil {
		return err
	}
	n.mysql = mysql.Serve(listener, mysql.Config{
		System: system, Logger: config.Logger, Ready: n.actors.Placement.Joined(),
		LogIn: func(context.Context, string, string) (transport.SessionOpener, error) {
			return func(client *actor.PID) transport.Session { return n.actors.OpenSession(client) }, nil
		},
	})
	config.Logger.Info("serving the MySQL protocol", "address", n.mysql.Address())
	return nil
}

// MySQLAddress is the HOST:PORT on which the node serves the MySQL protocol, or empty if it does not.
func (n *Node) MySQLAddress() string {
	if n.mysql == nil {
		return ""
	}
	return n.mysql.Address()
}
