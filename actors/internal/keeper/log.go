package keeper

import (
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// log is replication as the rows' state machine sees it.
type log struct{ *Keeper }

// primaryOf addresses a parked message to a partition.
type primaryOf int

func (l log) Append(record []byte) {
	l.unmeasured += len(record)
	l.Replica.Append(record)
}

func (l log) Partitions() int { return len(l.clusterMap.Partitions) - 1 }

func (l log) Reply(to any, reply proto.Message) {
	l.Replica.Reply(replica.Reply{To: to, Message: reply})
}

func (l log) Send(partition int, message proto.Message) {
	l.Replica.Reply(replica.Reply{To: primaryOf(partition), Message: message})
}

func (l log) Delegate(sender any, message proto.Message) {
	l.config.Network.Delegate(sender, message)
}

func (l log) Position() (epoch, sequence uint64) {
	end := l.End()
	return end.Epoch, end.Sequence
}

func (l log) Serving() bool {
	_, leased := l.config.Placement.Lease()
	return leased && l.config.Placement.Map() == l.clusterMap && l.Replica.Serving() && l.diskErr() == nil
}

func (l log) Ceiling() schema.Version {
	ceiling, _ := l.config.Placement.Lease()
	if l.config.Clock.Now() >= ceiling {
		l.config.Placement.ExtendLease()
	}
	return ceiling
}

// Settle calls done once every record logged so far is safe, or with an error
// once that is in doubt.
func (k *Keeper) Settle(done func(error)) {
	k.Reply(replica.Reply{Message: done})
}

// deliver lets a parked message go. One that is not safe must not be believed:
// a client is told so, and a peer is left to ask again.
func (k *Keeper) deliver(reply replica.Reply, safe bool) {
	var doubt error
	if !safe {
		doubt = k.doubt()
	}
	switch message := reply.Message.(type) {
	case func(error):
		message(doubt)
	case proto.Message:
		if doubt != nil {
			message = retract(message, doubt)
		}
		if message == nil {
			return
		}
		if partition, ok := reply.To.(primaryOf); ok {
			k.config.Network.SendToPrimary(int(partition), message)
		} else {
			k.config.Network.Answer(reply.To, message)
		}
	}
}

func (k *Keeper) doubt() error {
	cause := "its primary lost its place"
	if err := k.diskErr(); err != nil {
		cause = schema.AsError(err).Message
	}
	return schema.Errorf(schema.CodeOutcomeUnknown, "partition %d could not confirm its latest writes: %s", k.config.Partition, cause)
}

// retract returns what to send in place of a reply that is in doubt, or nil.
func retract(reply proto.Message, doubt error) proto.Message {
	switch r := reply.(type) {
	case *messages.KeyReply:
		return &messages.KeyReply{Id: r.Id, Error: messages.FromError(doubt)}
	case *messages.StepReply:
		return &messages.StepReply{Call: r.Call, Error: messages.FromError(doubt)}
	case *messages.WatchReply:
		return &messages.WatchReply{Id: r.Id, Error: messages.FromError(doubt)}
	case *messages.TxReadReply:
		unread := &schema.Error{Code: schema.CodeUnavailable, Message: schema.AsError(doubt).Message}
		return &messages.TxReadReply{Id: r.Id, Error: messages.FromError(unread)}
	}
	return nil
}
