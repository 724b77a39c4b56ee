package entries_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("Operations by key", func() {
	var r *rig
	BeforeEach(func() {
		r = newRig(`CREATE TABLE t (k INT PRIMARY KEY, n INT DEFAULT 7 CHECK (n >= 0), s VARCHAR NOT NULL DEFAULT 'none')`)
		Expect(r.put(row{1, 10, "one"})).To(Succeed())
	})

	DescribeTable("apply where their condition holds", func(operation messages.KeyRequest_Operation, count int, want []row) {
		Expect(r.do(operation, row{1, 11, "a"}, row{2, 22, "b"}, row{2, 23, "c"})).To(Equal(count))
		Expect(r.get(1, 2)).To(Equal(want))
		r.failOver()
		Expect(r.get(1, 2)).To(Equal(want))
	},
		Entry("put", messages.KeyRequest_PUT, 3, []row{{1, 11, "a"}, {2, 23, "c"}}),
		Entry("put if absent", messages.KeyRequest_PUT_IF_ABSENT, 1, []row{{1, 10, "one"}, {2, 22, "b"}}),
		Entry("replace", messages.KeyRequest_REPLACE, 1, []row{{1, 11, "a"}}),
		Entry("delete", messages.KeyRequest_DELETE, 1, []row(nil)),
		Entry("contains", messages.KeyRequest_CONTAINS, 1, []row{{1, 10, "one"}}),
	)

	It("keep the columns that a put does not name, and default them in a new row", func() {
		Expect(r.put(row{1, skip, "uno"}, row{2})).To(Succeed())
		Expect(r.get(1, 2)).To(Equal([]row{{1, 10, "uno"}, {2, 7, "none"}}))
	})

	It("swap only if the expected columns match", func() {
		for _, expected := range []int{9, 10} {
			request := r.request(messages.KeyRequest_COMPARE_AND_SWAP, row{1, expected + 100})
			request.Expected = r.pack(row{skip, expected})
			Expect(r.send(request).reply.Count).To(BeEquivalentTo(expected - 9))
		}
		Expect(r.get(1)).To(Equal([]row{{1, 110, "one"}}))
	})

	DescribeTable("apply none of their rows if one is refused", func(operation messages.KeyRequest_Operation, bad row, code schema.Code) {
		Expect(r.do(operation, row{2, 2, "b"}, bad)).Error().To(MatchError(code))
		Expect(r.get(1, 2, 3)).To(Equal([]row{{1, 10, "one"}}))
	},
		Entry("a failed check", messages.KeyRequest_PUT, row{3, -1, "c"}, schema.CodeCheck),
		Entry("a NULL", messages.KeyRequest_PUT, row{3, 1, nil}, schema.CodeNotNull),
		Entry("no key", messages.KeyRequest_PUT, row{skip, 1, "c"}, schema.CodeNotNull),
		Entry("a value too large", messages.KeyRequest_PUT, row{3, 1 << 40, "c"}, schema.CodeOutOfRange),
		Entry("a key that is present", messages.KeyRequest_INSERT, row{1, 1, "c"}, schema.CodeDuplicateKey),
		Entry("a key that comes twice", messages.KeyRequest_INSERT, row{2, 1, "c"}, schema.CodeDuplicateKey),
	)

	It("are applied once and answered alike, however often and wherever they are retried", func() {
		request := r.request(messages.KeyRequest_GET_AND_PUT, row{1, 11})
		for later := 20; later < 23; later++ {
			Expect(r.unpack(r.send(request).reply.Rows)).To(Equal([]row{{1, 10, "one"}}))
			Expect(r.put(row{1, later})).To(Succeed())
			r.failOver()
		}
		settling := r.request(messages.KeyRequest_PUT, row{2})
		settling.SettledBelow = settling.Sequence
		r.send(settling)
		Expect(r.send(request).reply.Error.Err()).To(MatchError(schema.CodeProtocol))
		Expect(r.get(1)).To(Equal([]row{{1, 22, "one"}}))
	})

	It("refuse only growth on a node that is full", func() {
		r.full = true
		Expect(r.put(row{2})).To(MatchError(schema.CodeOutOfMemory))
		Expect(r.put(row{1, 1, "longer"})).To(MatchError(schema.CodeOutOfMemory))
		Expect(r.put(row{1, 1, "two"})).To(Succeed())
		Expect(r.do(messages.KeyRequest_DELETE, row{1})).To(Equal(1))
	})

	It("wait for a definition that is on its way, and refuse one that is past", func() {
		old, early := r.request(messages.KeyRequest_GET, row{1}), r.request(messages.KeyRequest_GET, row{1})
		early.TableVersion++
		waiting := r.send(early)
		Expect(waiting.reply).To(BeNil())
		r.define(`ALTER TABLE t ADD COLUMN extra INT DEFAULT 5`)
		Expect(r.unpack(waiting.reply.Rows)).To(Equal([]row{{1, 10, "one", 5}}))
		Expect(r.send(old).reply.Error.Err()).To(MatchError(schema.CodeSchemaChanged))
	})

	It("log a large request in pieces, of which a cut log applies none", func() {
		large, before := strings.Repeat("x", 3<<20), len(r.logged)
		Expect(r.put(row{2, 2, large}, row{3, 3, large}, row{4, 4, large})).To(Succeed())
		Expect(r.logged[before:]).To(HaveLen(3))
		Expect(r.backup.Store().Table(r.table().ID).Len()).To(Equal(4))

		last := r.logged[len(r.logged)-1]
		r.backup = r.newCopy()
		for _, record := range r.logged[:len(r.logged)-1] {
			Expect(r.backup.Apply(record)).To(Succeed())
		}
		r.failOver()
		Expect(r.Store().Table(r.table().ID).Len()).To(Equal(1))
		Expect(r.backup.Apply(last)).To(Succeed(), "an export made among the pieces carries them")
		Expect(r.backup.Store().Table(r.table().ID).Len()).To(Equal(4))
	})

	It("answer garbage with an error and stay whole", func() {
		random := rand.New(rand.NewPCG(1, 2))
		for range 5000 {
			request := r.request(messages.KeyRequest_Operation(random.IntN(11)-1), row{2, 2, "b"}, row{3, 3, "c"})
			request.Rows[random.IntN(len(request.Rows))] = byte(random.Uint32())
			request.Expected = request.Rows[random.IntN(len(request.Rows)):]
			if err := r.send(request).reply.Error.Err(); err != nil {
				Expect(err).NotTo(MatchError(schema.CodeInternal))
			}
		}
		Expect(r.Store().Check()).To(Succeed())
	})

	Describe("on a table with a unique index in one partition", func() {
		BeforeEach(func() {
			r = newRig(`CREATE TABLE t (k INT, g INT, u INT, PRIMARY KEY (k, g), UNIQUE (g, u)) WITH "affinity_key=g"`)
			Expect(r.put(row{1, 0, 1}, row{2, 0, 2}, row{3, 0, nil}, row{4, 0, nil})).To(Succeed())
		})

		It("refuse a value that another row has, stored or in the same request", func() {
			Expect(r.put(row{5, 0, 1})).To(MatchError(schema.CodeDuplicateKey))
			Expect(r.put(row{5, 0, 9}, row{6, 0, 9})).To(MatchError(schema.CodeDuplicateKey))
		})

		It("let rows swap their values", func() {
			Expect(r.put(row{1, 0, 2}, row{2, 0, 1})).To(Succeed())
		})
	})

	It("hand a write to the driver only if it changes a cluster-wide unique value", func() {
		r = newRig(`CREATE TABLE t (k INT PRIMARY KEY, u INT UNIQUE, n INT)`)
		Expect(r.put(row{1, nil, 1})).To(Succeed())
		claiming := r.request(messages.KeyRequest_PUT, row{1, 5})
		Expect(r.send(claiming).reply).To(BeNil())
		Expect(r.sent).To(HaveExactElements(BeIdenticalTo(claiming)))
	})

	It("allocate only their reply", Label("norace"), func() {
		machine, put, get := r.quiet(), r.request(messages.KeyRequest_PUT, row{1, 2, "two"}), r.request(messages.KeyRequest_GET, row{1})
		Expect(testing.AllocsPerRun(100, func() {
			put.Sequence++
			put.SettledBelow = put.Sequence
			machine.Handle(nil, put)
		})).To(BeNumerically("<=", 1))
		Expect(testing.AllocsPerRun(100, func() { machine.Handle(nil, get) })).To(BeNumerically("<=", 2))
	})
})
