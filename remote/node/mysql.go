package node

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/remote/mysql"
)

func (n *Node) serveMySQL(config Config, system *actor.ActorSystem) error {
	listener, err := config.listenBeside("the MySQL protocol", config.MySQL, 1)
	if listener == nil {
		return err
	}
	n.mysql = mysql.Serve(listener, mysql.Config{
		System: system, Logger: config.Logger, Ready: n.actors.Placement.Joined(),
		TLS: n.identity.ServerTLS(), LogIn: reception(n.actors),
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
