package transport

import (
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
)

const (
	// redialDelay follows a failed dial, so that whoever resends on LinkDown does not spin.
	redialDelay = 50 * time.Millisecond
	// maxRememberedPIDs bounds the PIDs that a link's reader keeps resolved.
	maxRememberedPIDs = 1024
)

// A peer stands for all the actors of another node. It outlives its links, since a PID
// remembers the process that it first resolved to.
type peer struct {
	beyondSupervision
	server  *Server
	address string
	links   [laneCount]atomic.Pointer[link]
}

// A link is one connection to a peer. It carries messages one way.
type link struct {
	outbox *outbox
	cut    context.CancelFunc
}

func (s *Server) resolve(pid *actor.PID) (actor.Process, bool) {
	known, found := s.peers.Load(pid.Address)
	if !found {
		known, _ = s.peers.LoadOrStore(pid.Address, &peer{server: s, address: pid.Address})
	}
	return known.(*peer), true
}

// Disconnect cuts the links to the node at address. A link across a broken network can
// look open for minutes, and would hold up messages long after the network has healed.
func (s *Server) Disconnect(address string) {
	known, found := s.peers.Load(address)
	if !found {
		return
	}
	for lane := range laneCount {
		if open := known.(*peer).links[lane].Load(); open != nil {
			open.cut()
		}
	}
}

// SendUserMessage queues a message for one of the peer's actors.
func (p *peer) SendUserMessage(target *actor.PID, envelope any) {
	_, message, sender := actor.UnwrapEnvelope(envelope)
	word, err := peerWords.spell(message)
	if err == nil {
		via := route{target: target.Id, senderAddress: sender.GetAddress(), senderID: sender.GetId()}
		open := p.link(word.lane)
		if err = open.outbox.put(word.tag, &via, message.(proto.Message)); err != nil {
			open.cut() // The LinkDown that follows tells of the loss.
		}
	}
	if err != nil && !errors.Is(err, errClosed) {
		p.server.logger.Error("dropped a message", "to", p.address, "error", err)
	}
}

// link returns the lane's link, and opens one if there is none.
func (p *peer) link(lane lane) *link {
	for {
		if open := p.links[lane].Load(); open != nil {
			return open
		}
		ctx, cut := context.WithCancel(p.server.lifetime)
		fresh := &link{outbox: newOutbox(), cut: cut}
		if !p.links[lane].CompareAndSwap(nil, fresh) {
			cut()
			continue
		}
		retire := func() {
			cut()
			p.links[lane].Store(nil)
			_ = fresh.outbox.close(errClosed)
		}
		started := p.server.start(func() {
			p.carry(ctx, fresh)
			retire()
			p.server.linkDown(p.address)
		})
		if !started {
			retire()
		}
		return fresh
	}
}

// carry dials the peer and writes to it until the link breaks or is cut.
func (p *peer) carry(ctx context.Context, open *link) {
	socket, _, err := p.server.callNode(ctx, p.address, &messages.Hello{Role: messages.Hello_ROLE_PEER})
	if err != nil {
		p.server.logger.Debug("cannot link to a peer", "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(redialDelay):
		}
		return
	}
	context.AfterFunc(ctx, func() {
		_ = socket.Close()
		_ = open.outbox.close(errClosed)
	})
	p.server.tasks.Go(func() {
		// The peer writes nothing, so this read ends when the peer does.
		_, _ = io.Copy(io.Discard, socket)
		open.cut()
	})
	_ = open.outbox.pump(socket)
}

func (s *Server) linkDown(address string) {
	if s.lifetime.Err() == nil {
		s.system.EventStream.Publish(&messages.LinkDown{Address: address})
	}
}

// servePeer delivers a peer's messages to this node's actors.
func (s *Server) servePeer(socket net.Conn, address string) error {
	defer s.linkDown(address)
	frames := newFrameReader(socket)
	pids := pidCache{}
	for {
		tag, body, err := frames.next()
		if err != nil {
			return err
		}
		via, payload, err := cutRoute(body)
		if err != nil {
			return err
		}
		message, err := peerWords.decode(tag, payload)
		if err != nil {
			return err
		}
		if !s.hasJoined() && !s.awaitJoined(message) {
			return errClosed
		}
		target := pids.get(s.Address(), via.target)
		if via.senderID == "" {
			s.system.Root.Send(target, message)
		} else {
			s.system.Root.RequestWithCustomSender(target, message, pids.get(via.senderAddress, via.senderID))
		}
	}
}

// awaitJoined holds a message, and so its lane, until the node has a map to handle it by.
func (s *Server) awaitJoined(message proto.Message) bool {
	if word, _ := peerWords.spell(message); word.lane == controlLane {
		return true
	}
	select {
	case <-s.membership.Joined():
		return true
	case <-s.lifetime.Done():
		return false
	}
}

// A pidCache reuses PIDs, each of which looks up its process only once.
type pidCache map[[2]string]*actor.PID

func (c pidCache) get(address, id string) *actor.PID {
	pid, found := c[[2]string{address, id}]
	if !found {
		if len(c) >= maxRememberedPIDs {
			clear(c)
		}
		pid = actor.NewPID(address, id)
		c[[2]string{address, id}] = pid
	}
	return pid
}
