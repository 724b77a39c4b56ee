package node

import (
	"errors"
	"net"
	"strconv"

	"github.com/troupe-db/troupe/schema"
)

// Off, as the address of one of a node's further ports, keeps that port closed.
const Off = "off"

// listenBeside binds a further port for a service, or returns nil if it is Off.
//
// With no address chosen, the port lies a distance above that of Listen, or anywhere if that is 0.
// Nobody asked for that port by name, so if it is taken the node goes on without the service.
func (c Config) listenBeside(service, chosen string, distance int) (net.Listener, error) {
	if chosen == Off {
		return nil, nil
	}
	if chosen != "" {
		listener, err := net.Listen("tcp", chosen)
		if err != nil {
			return nil, schema.Errorf(schema.CodeBadArgument, "cannot serve %s on %s: %v", service, chosen, err)
		}
		if err := c.checkBound(listener.Addr()); err != nil {
			return nil, errors.Join(err, listener.Close())
		}
		return listener, nil
	}
	host, port, _ := net.SplitHostPort(c.Listen) // It has been checked.
	if number, _ := strconv.Atoi(port); number != 0 {
		port = strconv.Itoa(number + distance)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		c.Logger.Warn("not serving "+service+": its default port cannot be used", "error", err)
		return nil, nil
	}
	return listener, nil
}
