package specs_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/troupe-db/troupe/remote/follow"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("troupe follow", Ordered, ContinueOnFailure, Label("norace"), func() {
	var postgres *harness.Postgres
	databases := 0
	begin := func(ctx context.Context, options harness.Options) *following {
		databases++
		name := fmt.Sprint("db", databases)
		Expect(postgres.Connect(ctx, "postgres").Exec(ctx, "CREATE DATABASE "+name)).Error().NotTo(HaveOccurred())
		cluster := harness.Start(options)
		return &following{ctx, postgres.URL(name), postgres.Connect(ctx, name), cluster, cluster.Client()}
	}

	BeforeAll(func() { postgres = harness.StartPostgres("wal_level=logical", "max_replication_slots=30") })

	It("says all that must change first, and takes no password as an argument", func(ctx SpecContext) {
		plain, cluster := harness.StartPostgres(), harness.Start(harness.Options{})
		f := &following{ctx, strings.Replace(plain.URL("postgres"), "postgres@", "app@", 1), plain.Connect(ctx, "postgres"), cluster, nil}
		f.onSource(`CREATE ROLE app LOGIN; CREATE TABLE notes (body text)`)
		f.expectStop(f.start(), `(?s)wal_level = logical.*ALTER ROLE app REPLICATION.*GRANT CREATE.*own table notes.*notes REPLICA IDENTITY FULL`)
		f.url = strings.Replace(f.url, "app@", "app:hunter2@", 1)
		refused := f.start()
		f.expectStop(refused, "PGPASSWORD")
		Expect(string(refused.Err.Contents())).NotTo(ContainSubstring("hunter2"))
	})

	It("brings each type exactly, in the copy and in the stream", func(ctx SpecContext) {
		f := begin(ctx, harness.Options{})
		const insert = `INSERT INTO things VALUES (%d, true, -123456789012345678901234567890.123456789, 1.5, 0.1, 1e-300, E'it''s\né', '',
			'0001-01-01', '23:59:59.999999', '2024-03-10 02:30:00.5', '2024-03-10 02:30:00-06', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
			'{"b": [1, 2.50], "a": null}', '\x00ff', 'sad', '{{1,NULL},{3,4}}', '{"a,b","NULL",""}', '{}', '1 day', NULL)`
		f.onSource(`CREATE TYPE mood AS ENUM ('sad'); CREATE DOMAIN price AS numeric(10,2);
			CREATE TABLE things (id bigint PRIMARY KEY, b bool, n numeric, p price, r real, d float8, t text, e varchar(3), day date, clock time,
				ts timestamp, tz timestamptz, u uuid, j jsonb, raw bytea, m mood, grid int[], words text[], none mood[], span interval, missing int)`)
		f.onSource(fmt.Sprintf(insert, 1))
		f.startAndAwaitCopy()
		f.onSource(fmt.Sprintf(insert, 2))
		const want = `, true, -123456789012345678901234567890.123456789, 1.50, 0.1, 1e-300, 'it''s` + "\n" + `é', '', '0001-01-01', '23:59:59.999999', ` +
			`'2024-03-10 02:30:00.5', '2024-03-10 08:30:00+00:00', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a":null,"b":[1,2.50]}', '00ff', 'sad', ` +
			`'[[1,null],[3,4]]', '["a,b","NULL",""]', '[]', 'P1D', NULL)`
		f.eventually(`SELECT * FROM things ORDER BY id`).Should(Equal([]string{"(1" + want, "(2" + want}))
	})

	It("follows long values, changed keys, tables with no key, partitions, TRUNCATE and added columns", func(ctx SpecContext) {
		f := begin(ctx, harness.Options{Nodes: 3})
		f.onSource(`CREATE TABLE docs (id int PRIMARY KEY, rev int, body text); ALTER TABLE docs ALTER body SET STORAGE EXTERNAL;
			INSERT INTO docs SELECT i, 0, repeat(md5(i::text), 500) FROM generate_series(1, 5) i;
			CREATE SCHEMA "Odd ""one"""; CREATE TABLE "Odd ""one""".log (line text, n int); ALTER TABLE "Odd ""one""".log REPLICA IDENTITY FULL;
			INSERT INTO "Odd ""one""".log VALUES ('a', NULL), ('a', NULL), ('b', 1);
			CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY HASH (id);
			CREATE TABLE part0 PARTITION OF parts FOR VALUES WITH (MODULUS 1, REMAINDER 0); INSERT INTO parts VALUES (1)`)
		follower := f.startAndAwaitCopy()
		f.onSource(`UPDATE docs SET rev = 1; UPDATE docs SET id = 10 WHERE id = 1; DELETE FROM docs WHERE id = 2; INSERT INTO docs VALUES (2, 7, NULL);
			DELETE FROM "Odd ""one""".log WHERE ctid = '(0,1)'; UPDATE "Odd ""one""".log SET n = 2 WHERE line = 'b';
			INSERT INTO parts VALUES (2); TRUNCATE parts; INSERT INTO parts VALUES (3);
			ALTER TABLE docs ALTER rev TYPE bigint; ALTER TABLE docs ADD owner text DEFAULT 'o''neil', ADD tags int[]`)
		f.onSource(`ALTER TABLE docs ADD stars numeric(3,1) DEFAULT 2.5; INSERT INTO docs (id, rev, owner) VALUES (20, 5000000000, NULL)`)
		for _, query := range []string{`SELECT * FROM docs`, `SELECT * FROM "Odd ""one""".log`, `SELECT * FROM parts`} {
			f.expectSame(query)
		}
		f.onSource(`ALTER TABLE docs DROP rev; DELETE FROM docs`)
		f.expectStop(follower, `table public.docs: column rev was dropped or renamed`)
		f.eventually(`SELECT COUNT(*) FROM docs`).Should(ConsistOf("(6)"))
	})

	It("keeps both rows that share a deferrable key for a moment", func(ctx SpecContext) {
		f := begin(ctx, harness.Options{})
		f.onSource(`CREATE TABLE seats (id int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, guest text);
			ALTER TABLE seats REPLICA IDENTITY FULL; INSERT INTO seats VALUES (1, 'old'), (2, 'next'), (3, 'last')`)
		f.startAndAwaitCopy()
		f.onSource(`INSERT INTO seats VALUES (1, 'new'); DELETE FROM seats WHERE guest = 'old'; UPDATE seats SET id = id + 1`)
		f.expectSame(`SELECT * FROM seats`)
	})

	DescribeTable("stops, naming the table and the cause, at", func(ctx SpecContext, change, cause string) {
		f := begin(ctx, harness.Options{})
		f.onSource(`CREATE TABLE t (id int PRIMARY KEY, n numeric); INSERT INTO t VALUES (1, 1)`)
		follower := f.startAndAwaitCopy()
		f.onSource(change + `; INSERT INTO t (id) VALUES (2)`)
		f.expectStop(follower, "table public.t: "+cause)
		f.eventually(`SELECT * FROM t`).Should(ConsistOf("(1, 1)"))
	},
		Entry("a value that has no counterpart", `UPDATE t SET n = 'NaN'`, `column n: 'NaN' is not a valid number`),
		Entry("a column computed for each row", `ALTER TABLE t ADD luck float8 DEFAULT random()`, `column luck was added with values`),
		Entry("a type that changes values", `ALTER TABLE t ALTER n TYPE int`, `the type of column n was changed`),
	)

	It("uses the user's own table, keeps a second follower out, frees the log when idle, and removes its slot", func(ctx SpecContext) {
		f := begin(ctx, harness.Options{Nodes: 3})
		f.onSource(`CREATE TABLE sale (id int PRIMARY KEY, buyer int, total int); CREATE TABLE noise (n int);
			INSERT INTO sale SELECT i, i % 3, i FROM generate_series(1, 50) i`)
		Expect(f.grid.Exec(ctx, `CREATE TABLE sale (id INT, buyer INT, total BIGINT, PRIMARY KEY (id, buyer)) WITH "affinity_key=buyer"`)).To(BeZero())
		follower := f.startAndAwaitCopy("--tables", "sale")
		f.onSource(`UPDATE sale SET buyer = 9 WHERE id < 10; DELETE FROM sale WHERE id > 40`)
		f.expectSame(`SELECT * FROM sale`)
		f.expectStop(f.start("--tables", "sale"), "another follower is using the slot")

		var end string
		f.onSource(`INSERT INTO noise SELECT generate_series(1, 10000)`)
		Expect(f.source.QueryRow(ctx, `SELECT pg_current_wal_lsn()::text`).Scan(&end)).To(Succeed())
		const ofDatabase = `SELECT count(*) FROM pg_replication_slots WHERE database = current_database()`
		Eventually(f.count).WithArguments(ofDatabase+` AND confirmed_flush_lsn >= $1::text::pg_lsn`, end).Should(Equal(1))
		Eventually(follower.Terminate()).Should(gexec.Exit(0))
		f.awaitFreeSlot()
		Eventually(f.start("--remove")).Should(gexec.Exit(0))
		Expect(f.count(ofDatabase)).To(BeZero())
		Expect(f.count(`SELECT count(*) FROM pg_publication`)).To(BeZero())
	})

	It("catches up by applying many transactions in one commit", func(ctx SpecContext) {
		const transactions = 1000
		f := begin(ctx, harness.Options{})
		f.onSource(`CREATE TABLE t (id int PRIMARY KEY)`)
		var commits atomic.Int64
		behind, catchUp := context.WithCancel(ctx)
		running, stop := context.WithCancel(ctx)
		ended := make(chan error, 1)
		go func() {
			ended <- follow.Run(running, f.grid, follow.Config{URL: f.url, Logger: slog.New(slog.DiscardHandler), Applied: func(follow.Position) {
				if commits.Add(1) > 1 { // The first is the copy, after which the stream starts.
					<-behind.Done()
				}
			}})
		}()
		defer func() { catchUp(); stop(); Expect(<-ended).To(Succeed()) }()
		Eventually(commits.Load).Should(BeEquivalentTo(2))

		f.onSource(fmt.Sprintf(`DO $$ BEGIN FOR i IN 1..%d LOOP INSERT INTO t VALUES (i); COMMIT; END LOOP; END $$`, transactions))
		Eventually(func() (sent bool, err error) {
			err = f.source.QueryRow(ctx, `SELECT sent_lsn >= pg_current_wal_flush_lsn() FROM pg_stat_replication r
				JOIN pg_replication_slots s ON s.active_pid = r.pid WHERE database = current_database()`).Scan(&sent)
			return sent, err
		}).Should(BeTrue())
		catchUp()
		f.eventually(`SELECT COUNT(*) FROM t`).Should(ConsistOf(fmt.Sprintf("(%d)", transactions)))
		Expect(commits.Load()).To(BeNumerically("<", transactions/10))
	})

	It("gives Chinook's answers on both sides", func(ctx SpecContext) {
		f := begin(ctx, harness.Options{Nodes: 3})
		files, err := os.ReadDir(harness.Data("chinook", "csv"))
		Expect(err).NotTo(HaveOccurred())
		var tables []string
		for _, file := range files {
			tables = append(tables, f.loadChinookTable(file.Name()))
		}
		f.startAndAwaitCopy()
		f.onSource(`UPDATE Invoice SET Total = Total * 2 WHERE CustomerId = 17; DELETE FROM PlaylistTrack WHERE PlaylistId = 1`)
		for _, table := range tables {
			f.expectSame(`SELECT * FROM ` + table)
		}
		f.expectSame(`SELECT c.Country, COUNT(*), SUM(i.Total) FROM Customer c JOIN Invoice i USING (CustomerId) GROUP BY c.Country`)
	})

	It("shows only whole transactions of pgbench, through kills of the follower, a node and PostgreSQL", func(ctx SpecContext) {
		f := begin(ctx, harness.Options{Nodes: 3, Durable: true, Config: node.Config{FailureTimeout: harness.SteadyFailure}})
		Expect(postgres.Command("pgbench", "-i", "-q", f.url).Run()).To(Succeed())
		f.onSource(`ALTER TABLE pgbench_history REPLICA IDENTITY FULL`)
		bench := func() *gexec.Session {
			session, err := gexec.Start(postgres.Command("pgbench", "-n", "-c", "2", "-R", "300", "-T", "300", f.url), GinkgoWriter, GinkgoWriter)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(func() { session.Kill().Wait(time.Minute) })
			return session
		}
		var transactions atomic.Int64
		awaitProgress := func() {
			Eventually(transactions.Load).Should(BeNumerically(">", transactions.Load()+100))
		}
		defer f.auditBalances(&transactions).stop()

		bench()
		follower := f.start()
		Eventually(f.grid.OpenTable).WithArguments(ctx, "pgbench_tellers").Should(Not(BeNil()))
		follower.Kill().Wait(time.Minute) // in the middle of the copy
		f.awaitFreeSlot()
		follower = f.start()
		awaitProgress()
		follower.Kill().Wait(time.Minute)
		f.awaitFreeSlot()
		f.start()
		awaitProgress()
		f.cluster.Node(0).Kill()
		awaitProgress()
		f.cluster.Node(0).Start()
		postgres.Crash()
		postgres.Start()
		last := bench()
		awaitProgress()
		last.Kill().Wait(time.Minute)

		f.source = postgres.Connect(ctx, f.source.Config().Database)
		f.onSource(`BEGIN; LOCK pgbench_accounts; COMMIT`) // waits for pgbench's last transactions
		for _, table := range []string{"history", "accounts", "tellers", "branches"} {
			f.expectSame(`SELECT * FROM pgbench_` + table)
		}
	})
})
