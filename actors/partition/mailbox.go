package partition

import (
	"runtime"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
)

// mailbox is a Proto.Actor mailbox that spares small requests a hand-off. When
// the actor is idle, a brief message runs at once on its sender's goroutine.
// Unlike the library's synchronized dispatcher it runs that one message and no
// other, so a connection's reader is never caught behind someone else's scan.
//
// Messages that find the actor busy are run in batches, and the actor can tell
// where a batch ends, so that it logs and replicates once for all of them.
type mailbox struct {
	isBrief func(message any) bool
	invoker actor.MessageInvoker

	mutex sync.Mutex
	// busy says that a goroutine is running the actor, or that it has not started.
	busy   bool
	queued []any

	// more says that another message follows the one being run. Only the actor reads it.
	more bool
	// spare is the last batch, to be filled again.
	spare []any
}

// systemMessage marks a message in the queue as one of Proto.Actor's own.
type systemMessage struct{ message any }

func newMailbox(isBrief func(message any) bool) *mailbox {
	// The actor's name is registered before Start, and may be sent to meanwhile.
	return &mailbox{isBrief: isBrief, busy: true}
}

// RegisterHandlers implements [actor.Mailbox].
func (m *mailbox) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	m.invoker = invoker
}

// Start implements [actor.Mailbox].
func (m *mailbox) Start() { go m.drain() }

// PostSystemMessage implements [actor.Mailbox].
func (m *mailbox) PostSystemMessage(message any) { m.post(systemMessage{message}, false) }

// PostUserMessage implements [actor.Mailbox].
func (m *mailbox) PostUserMessage(message any) {
	m.post(message, m.isBrief(actor.UnwrapEnvelopeMessage(message)))
}

// UserMessageCount implements [actor.Mailbox].
func (m *mailbox) UserMessageCount() int {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return len(m.queued)
}

func (m *mailbox) post(message any, brief bool) {
	if brief && m.offer(message) {
		return
	}
	m.mutex.Lock()
	idle := !m.busy
	m.busy, m.queued = true, append(m.queued, message)
	m.mutex.Unlock()
	if idle {
		go m.drain()
	}
}

// offer runs a brief message at once if the actor is idle, and reports whether it was.
func (m *mailbox) offer(message any) bool {
	m.mutex.Lock()
	idle := !m.busy
	m.busy = true
	m.mutex.Unlock()
	if idle {
		if m.invoker.InvokeUserMessage(message); !m.rest() {
			go m.drain()
		}
	}
	return idle
}

// rest makes the actor idle, unless a message is waiting.
func (m *mailbox) rest() bool {
	m.mutex.Lock()
	m.busy = len(m.queued) > 0
	idle := !m.busy
	m.mutex.Unlock()
	return idle
}

func (m *mailbox) drain() {
	for {
		m.runBatch()
		if m.rest() {
			return
		}
		runtime.Gosched() // a scan refills the mailbox for ever
	}
}

func (m *mailbox) runBatch() {
	m.mutex.Lock()
	batch := m.queued
	m.queued, m.spare = m.spare, nil
	m.mutex.Unlock()
	for i, message := range batch {
		batch[i], m.more = nil, i+1 < len(batch)
		if system, ok := message.(systemMessage); ok {
			m.invoker.InvokeSystemMessage(system.message)
		} else {
			m.invoker.InvokeUserMessage(message)
		}
	}
	m.spare = batch[:0]
}
