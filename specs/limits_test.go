package specs_test

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("A node with little memory", Label("norace"), func() {
	const memoryCap = 512 << 20
	var only *harness.Node
	var grid *client.Grid

	// Each spec has its own node: the garbage of one would raise the peak of the next, by as much as the collector pleases.
	BeforeEach(func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Processes: true, Config: node.Config{Partitions: 2, Memory: 96 << 20, QueryMemory: 16 << 20}})
		only, grid = cluster.Node(0), cluster.Client()
		mustExec(ctx, grid, "CREATE TABLE t (k VARCHAR PRIMARY KEY, v VARCHAR, n INT)")
	})

	AfterEach(func(ctx SpecContext) {
		Expect(answerOf(ctx, grid, "SELECT 1")).To(HaveLen(1))
		AddReportEntry("peak MiB", only.PeakMemory()>>20, ReportEntryVisibilityFailureOrVerbose)
		Expect(only.PeakMemory()).To(BeNumerically("<", memoryCap))
	})

	limit := func(name string) OmegaMatcher {
		return And(MatchError(schema.CodeLimit), MatchError(ContainSubstring(name)))
	}
	// repeated puts a piece so many times between a head and a tail, once its spec runs.
	repeated := func(head, piece string, times int, tail string) func() string {
		return func() string { return head + strings.Repeat(piece, times) + tail }
	}

	DescribeTable("refuses a statement past a limit, by name",
		func(ctx SpecContext, text func() string, name string) {
			Expect(grid.Exec(ctx, text())).Error().To(limit(name))
		},
		Entry("text", repeated("SELECT '", "x", schema.MaxStatementBytes, "'"), "4 MiB"),
		Entry("parentheses", repeated("SELECT ", "(", 4_000_000, "1"), "nesting"),
		Entry("negations", repeated("SELECT ", "NOT ", 400_000, "TRUE"), "limit on"),
		Entry("operators", repeated("SELECT 1", "+1", 200_000, ""), "operators"),
		Entry("a list of 3.4 MB", repeated("SELECT * FROM t WHERE n IN (1", ",1", 1_700_000, ")"), "--query-memory"),
		Entry("a key", repeated("INSERT INTO t (k) VALUES ('", "x", schema.MaxKeyBytes+1, "')"), "key"),
		Entry("columns", func() string {
			text := "CREATE TABLE wide (id INT PRIMARY KEY"
			for i := range schema.MaxColumns {
				text += fmt.Sprintf(", c%d INT", i)
			}
			return text + ")"
		}, "columns"),
	)

	It("runs the longest list that it accepts", func(ctx SpecContext) {
		Expect(answerOf(ctx, grid, repeated("SELECT COUNT(*) FROM t WHERE n IN (1", ",1", 209_000, ")")())).To(HaveLen(1))
	})

	It("refuses the same in OQL", func(ctx SpecContext) {
		Expect(client.SelectOQL[int](ctx, grid, repeated("SELECT n FROM /t WHERE n IN SET(1", ",1", 1_700_000, ")")())).Error().To(limit("--query-memory"))
		Expect(client.SelectOQL[int](ctx, grid, repeated("SELECT n FROM /t WHERE ", "(", 2000, "")())).Error().To(limit("nesting"))
	})

	It("refuses a large entry", func(ctx SpecContext) {
		Expect(grid.Exec(ctx, "INSERT INTO t (k, v) VALUES ('a', ?)", strings.Repeat("x", schema.MaxEntryBytes))).Error().To(limit("entry"))
	})

	It("refuses millions of arguments, or of parts of a message", func(ctx SpecContext) {
		nulls := []byte(strings.Repeat(string(schema.AppendValue(nil, schema.Value{})), 20_000_000))
		Expect(dialWire(only.Address()).start(&messages.QueryRequest{Text: "SELECT ?", Parameters: nulls}).all()).Error().To(limit("parameters"))
		crowd := &messages.TxRequest{Requests: make([]*messages.KeyRequest, 5_000_000)}
		Expect(transport.Ask[*messages.TxReply](ctx, only.Address(), transport.Login{}, crowd)).Error().To(MatchError(ContainSubstring("lost the connection")))
	})

	It("refuses too many cursors", func(SpecContext) {
		w := dialWire(only.Address())
		open := func() error {
			return w.start(&messages.QueryRequest{Text: "SELECT * FROM SYS.TABLE_COLUMNS", PageRows: 1}).page().Error.Err()
		}
		for range schema.MaxOpenCursors {
			Expect(open()).To(Succeed())
		}
		Expect(open()).To(limit("statements open"))
	})

	It("refuses a transaction that it has no room to commit", func(ctx SpecContext) {
		Expect(grid.Transact(ctx, func(tx *client.Tx) (err error) {
			for key := 0; err == nil; key++ {
				_, err = tx.Exec(ctx, "INSERT INTO t (k, v) VALUES (?, REPEAT('x', 1000000))", fmt.Sprint(key))
			}
			return err
		})).To(MatchError(schema.CodeOutOfMemory))
	})

	It("refuses to grow past --memory, and goes on with reads and deletes", func(ctx SpecContext) {
		var err error
		for key := 0; err == nil && key < 1000; key++ {
			_, err = grid.Exec(ctx, "INSERT INTO t (k, v) VALUES (?, ? || REPEAT('x', 1000000))", fmt.Sprint(key), fmt.Sprint(key))
		}
		Expect(err).To(MatchError(schema.CodeOutOfMemory))
		Expect(grid.Exec(ctx, "DELETE FROM t")).To(BeNumerically(">", 50))
	})
})

var _ = It("A node refuses a client past its limit of connections", Label("long"), func(ctx context.Context) {
	address := harness.Start(harness.Options{Processes: true, Config: node.Config{Partitions: 2}}).Addresses()[0]
	var conns []*transport.Conn
	defer func() {
		for _, conn := range conns {
			conn.Close()
		}
	}()
	dial := func() error {
		conn, err := transport.Dial(ctx, address, transport.DialConfig{Receive: func(proto.Message) {}})
		if err == nil {
			conns = append(conns, conn)
		}
		return err
	}
	for range schema.MaxConnections - 1 {
		Expect(dial()).To(Succeed())
	}
	Eventually(dial).Should(MatchError(ContainSubstring("limit of 10000 client connections")))
})
