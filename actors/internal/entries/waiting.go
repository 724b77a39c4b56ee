package entries

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/schema"
)

const waitTicks = int(schema.MaxLockWait / TickInterval)

// blocked is the error of work that has changed nothing, and must be run again later.
type blocked struct {
	// holder is the transaction in the way. With none, the work waits for the next tick, schema or release.
	holder *workspace
	// overdue is the failure if the wait lasts too long.
	overdue error
}

func (*blocked) Error() string { return "blocked" }

func blockedBy(holder *workspace) error { return &blocked{holder: holder} }

// waiter is blocked work. Waiters go on in the order in which they came.
type waiter struct {
	*blocked
	// releases is the holder's count when the wait began.
	releases int
	deadline int
	retry    func()
	fail     func(error)
}

// waitOrFail keeps work that was blocked, and fails any other.
func (m *Machine) waitOrFail(err error, retry func(), fail func(error)) {
	cause, isBlocked := errors.AsType[*blocked](err)
	if !isBlocked {
		fail(err)
		return
	}
	w := waiter{blocked: cause, deadline: m.ticks + waitTicks, retry: retry, fail: fail}
	if m.resumedDeadline != 0 {
		w.deadline = m.resumedDeadline
	}
	if cause.holder != nil {
		w.releases = cause.holder.releases
	}
	m.waiters = append(m.waiters, w)
}

// waitOrRefuse is waitOrFail for a message, which is handled anew.
func (m *Machine) waitOrRefuse(err error, sender any, request proto.Message) {
	m.waitOrFail(err, func() { m.Handle(sender, request) }, func(err error) { m.host.Reply(sender, Refuse(request, err)) })
}

// wake runs the waiters that are no longer blocked, and those that they unblock in turn.
func (m *Machine) wake() {
	for m.released && m.resumedDeadline == 0 {
		m.advanceSchema()
		waiters := m.waiters
		m.waiters, m.released = nil, false
		for _, w := range waiters {
			if w.holder != nil && w.holder.releases == w.releases {
				m.waiters = append(m.waiters, w)
				continue
			}
			m.resumedDeadline = w.deadline
			w.retry()
			m.resumedDeadline = 0
		}
	}
}

func (m *Machine) ageWaiters() {
	var overdue []waiter
	m.waiters = slices.DeleteFunc(m.waiters, func(w waiter) bool {
		if w.deadline < m.ticks {
			overdue = append(overdue, w)
		}
		return w.deadline < m.ticks
	})
	for _, w := range overdue {
		if w.overdue == nil {
			w.overdue = errConflict("another transaction held a lock for more than %v", schema.MaxLockWait)
		}
		w.fail(w.overdue)
	}
	m.released = m.released || len(m.waiters) > 0
}

func errConflict(format string, args ...any) error {
	return schema.Errorf(schema.CodeConflict, format, args...)
}
