package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/coordinator"
)

// Procedures runs the user's functions for one session, until it is closed.
type Procedures interface {
	coordinator.Procedures
	Close()
}

// Twin opens a session that may do exactly what another may.
type Twin func(client *actor.PID) *Session
