package entries_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// pass moves the clock on, with no tick and no sweep.
func (r *rig) pass(duration time.Duration) { r.clock.Observe(r.clock.Now() + schema.Version(duration)) }

func (r *rig) sweep() {
	for r.Tick(); r.Step(); {
	}
}

// held counts the rows in memory on the primary and on the backup, which must agree.
func (r *rig) held() int {
	GinkgoHelper()
	count := r.Store().Table(r.table().ID).Len()
	Expect(r.backup.Store().Table(r.table().ID).Len()).To(Equal(count))
	Expect(r.Store().Check()).To(Succeed())
	return count
}

func (r *rig) poll(position *messages.FeedPosition) *answer[*messages.WatchReply] {
	a := &answer[*messages.WatchReply]{}
	r.Handle(a, &messages.WatchRequest{Table: uint32(r.table().ID), Position: position})
	return a
}

// eventsAfter describes the events that are ready as their kinds and keys.
func (r *rig) eventsAfter(position *messages.FeedPosition) (events []string) {
	GinkgoHelper()
	reply := r.poll(position).reply
	Expect(reply.Error.Err()).To(Succeed())
	for _, watched := range reply.Events {
		rows := append(r.unpack(watched.Event.Old), r.unpack(watched.Event.New)...)
		events = append(events, fmt.Sprint(watched.Event.Kind, " ", rows[0][0]))
	}
	return events
}

var _ = Describe("Rows with a time to live", func() {
	var r *rig
	BeforeEach(func() { r = newRig(`CREATE TABLE t (id INT PRIMARY KEY, v INT, UNIQUE (id, v)) WITH "ttl=1h"`) })

	It("are gone at their deadline, before any sweep and on a promoted backup", func() {
		start := r.poll(nil).reply.Position
		Expect(r.put(row{1, 10}, row{2, 20}, row{3, 30})).To(Succeed())
		r.pass(30 * time.Minute)
		Expect(r.put(row{3, 31})).To(Succeed())
		r.pass(30 * time.Minute)
		r.failOver()
		Expect(r.get(1, 2, 3)).To(ConsistOf(ContainElement(31)))
		Expect(r.held()).To(Equal(3))
		Expect(r.do(messages.KeyRequest_DELETE, row{2})).To(BeZero())
		Expect(r.do(messages.KeyRequest_INSERT, row{1, 10})).To(Equal(1))
		for r.Step() {
		}
		Expect(r.held()).To(Equal(2))
		Expect(r.eventsAfter(start)).To(Equal([]string{"INSERT 1", "INSERT 2", "INSERT 3", "UPDATE 3", "EXPIRE 1", "INSERT 1", "EXPIRE 2"}))
	})

	It("are swept in steps, but not from under a prepared transaction", func() {
		for key := range 5000 {
			Expect(r.put(row{key, 0})).To(Succeed())
		}
		prepared := r.begin()
		Expect(prepared.write(messages.Step_PREPARE, row{7, 1})).To(Succeed())
		r.pass(time.Hour)
		r.sweep()
		Expect(r.held()).To(Equal(1))
		prepared.finish(0)
		r.sweep()
		Expect(r.held()).To(BeZero())
	})
})

var _ = Describe("A bounded table", func() {
	It("evicts by use, also the rows that a copy has only imported", func() {
		r := newRig(`CREATE TABLE t (id INT PRIMARY KEY, v INT) WITH "max_entries=3"`)
		Expect(r.put(row{1, 0}, row{2, 0}, row{3, 0})).To(Succeed())
		r.failOver()
		r.failOver()
		r.get(1)
		Expect(r.put(row{4, 0}, row{5, 0})).To(Succeed())
		Expect(r.get(1, 2, 3, 4, 5)).To(Equal([]row{{1, 0}, {4, 0}, {5, 0}}))
		Expect(r.held()).To(Equal(3))
	})
})

var _ = Describe("A feed", func() {
	var r *rig
	var start *messages.FeedPosition
	BeforeEach(func() {
		r = newRig(`CREATE TABLE t (id INT PRIMARY KEY, v INT)`)
		start = r.poll(nil).reply.Position
	})

	It("numbers its events alike on a backup and on an imported copy", func() {
		waiting := r.poll(start)
		Expect(waiting.reply).To(BeNil())
		Expect(r.put(row{1, 0})).To(Succeed())
		Expect(waiting.reply.Events).To(HaveLen(1))
		deposed := r.poll(waiting.reply.Position)
		r.failOver()
		Expect(deposed.reply.Error.Err()).To(MatchError(schema.CodeMoved))
		Expect(r.put(row{2, 0})).To(Succeed())
		r.failOver()
		Expect(r.eventsAfter(waiting.reply.Position)).To(Equal([]string{"INSERT 2"}))
	})

	It("forgets the events that have left the window", func() {
		Expect(r.put(row{1, 0})).To(Succeed())
		r.pass(schema.WatchWindow + time.Second)
		r.Tick()
		Expect(r.poll(start).reply.Error.Err()).To(MatchError(schema.CodeWatchBehind))
		Expect(r.FeedBytes()).To(BeZero())
	})

	It("closes when nobody reads it, and does not pass for the next", func() {
		r.tick(schema.WatchWindow + entries.TickInterval)
		Expect(r.put(row{1, 0})).To(Succeed())
		Expect(r.FeedBytes() + r.backup.FeedBytes()).To(BeZero())
		r.poll(nil)
		Expect(r.poll(start).reply.Error.Err()).To(MatchError(schema.CodeWatchBehind))
	})
})
