package specs_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("The MySQL protocol", Ordered, ContinueOnFailure, func() {
	const endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n"
	var (
		cluster *harness.Cluster
		conn    mysqlConn
	)
	dsn := func(index int, rest string) string {
		return "anyone:anything@tcp(" + cluster.Node(index).Embedded().MySQLAddress() + ")/" + rest
	}
	connect := func(ctx context.Context, index int, rest string) mysqlConn {
		GinkgoHelper()
		conn, err := tryMySQL(ctx, dsn(index, rest))
		Expect(err).NotTo(HaveOccurred())
		return conn
	}
	awaitStatements := func(ctx context.Context, count int) {
		GinkgoHelper()
		Eventually(func() []string {
			return conn.lines(ctx, "SELECT COUNT(*) - 1 FROM SYS.SQL_QUERIES")
		}).Should(Equal([]string{fmt.Sprint(count)}))
	}

	BeforeAll(func(ctx context.Context) {
		cluster = harness.Start(harness.Options{Nodes: 3, Config: node.Config{Partitions: 6}})
		loadTowns(ctx, cluster.Client())
		connect(ctx, 0, "").exec(ctx,
			`CREATE TABLE Sample (id INT PRIMARY KEY, b BOOLEAN, y TINYINT, m SMALLINT, l BIGINT, d DECIMAL(30,4), r REAL, f DOUBLE,
				s VARCHAR, x VARBINARY, day DATE, t TIME, ts TIMESTAMP, tz TIMESTAMPTZ, u UUID, j JSON)`,
			`CREATE TABLE Shop.Note (id BIGINT AUTO_INCREMENT, shop INT DEFAULT 7, body VARCHAR(20) NOT NULL CHECK (body <> ''),
				PRIMARY KEY (id, shop), KEY newest (body, id DESC)) WITH "affinity_key=shop, cache_name=notes"`)
	})
	BeforeEach(func(ctx context.Context) { conn = connect(ctx, 0, "") })

	DescribeTable("carries every type both ways", func(ctx context.Context, options string) {
		conn := connect(ctx, 1, "?parseTime=true&"+options)
		moment := time.Date(9999, 12, 31, 23, 59, 59, 999999000, time.UTC)
		Expect(conn.try(ctx, "MERGE INTO Sample VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			true, -128, -32768, int64(math.MinInt64), "-12345678901234567890.1200", 0.5, 1e-300, `it's \' "naïve" 🎭`, []byte("cafe"),
			"0001-01-02", "01:02:03.456789", moment, moment, "123e4567-e89b-12d3-a456-426614174000", `{"a":[1]}`)).To(Succeed())
		conn.exec(ctx, "MERGE INTO Sample (id) VALUES (2)")
		Expect(conn.lines(ctx, "SELECT * FROM Sample WHERE id <= ? ORDER BY id", 2)).To(Equal([]string{
			`1|1|-128|-32768|-9223372036854775808|-12345678901234567890.1200|0.5|1e-300|it's \' "naïve" 🎭|cafe|0001-01-02T00:00:00Z|` +
				`01:02:03.456789|9999-12-31T23:59:59.999999Z|9999-12-31T23:59:59.999999Z|123e4567-e89b-12d3-a456-426614174000|{"a":[1]}`,
			"2|||||||||||||||",
		}))
		Expect(conn.lines(ctx, "SELECT id FROM Sample WHERE x IN (?, ?) AND b = ?", []byte("cafe"), []byte{0xff, '\''}, true)).To(Equal([]string{"1"}))
	}, Entry("in prepared statements", ""), Entry("in text", "interpolateParams=true"))

	It("keeps apart the columns of many results, and the texts of any length", func(ctx context.Context) {
		for length := 230; length < 270; length++ {
			document := `"` + strings.Repeat("x", length) + `"`
			Expect(conn.lines(ctx, fmt.Sprintf("SELECT CAST('%s' AS JSON) AS c%d%s", document, length, strings.Repeat(", 7", length%3)))).
				To(Equal([]string{document + strings.Repeat("|7", length%3)}))
		}
		Expect(conn.lines(ctx, "SELECT DATABASE(/* none */), user( )")).To(Equal([]string{"PUBLIC|anyone"}))
	})

	It("names the types of a result that has no rows", func(ctx context.Context) {
		rows, err := conn.QueryContext(ctx, "SELECT * FROM Sample WHERE FALSE")
		Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		types, _ := rows.ColumnTypes()
		var names []string
		for _, t := range types {
			names = append(names, t.DatabaseTypeName())
		}
		Expect(strings.Join(names, " ")).To(Equal(
			"INT TINYINT TINYINT SMALLINT BIGINT DECIMAL FLOAT DOUBLE VARCHAR VARBINARY DATE TIME DATETIME TIMESTAMP CHAR JSON"))
	})

	It("tells text from bytes where a driver spells both in hexadecimal", func(ctx context.Context) {
		conn.exec(ctx, "MERGE INTO Sample (id, s, x) VALUES (3, x'4f2742', x'0a'), (4, 'plain', x'4f2742')")
		Expect(conn.lines(ctx, "SELECT s, x FROM Sample WHERE s LIKE x'4f2725' OR x = x'4f2742' ORDER BY id")).To(Equal([]string{"O'B|\n", "plain|O'B"}))
	})

	It("reports generated keys", func(ctx context.Context) {
		result, err := conn.ExecContext(ctx, "INSERT INTO Note (body) VALUES (?), (?)", "first", "second")
		Expect(err).NotTo(HaveOccurred())
		Expect(result.RowsAffected()).To(BeEquivalentTo(2))
		id, _ := result.LastInsertId()
		Expect(conn.lines(ctx, "SELECT id, body FROM Note WHERE id = LAST_INSERT_ID()")).To(Equal([]string{fmt.Sprint(id, "|first")}))
	})

	It("runs scripts, and stops at the first error", func(ctx context.Context) {
		script := "INSERT INTO Sample (id, s) VALUES (10, ';'); SELECT 1; INSERT INTO Sample (id) VALUES (10); DELETE FROM Sample WHERE id = 10"
		Expect(conn.try(ctx, script)).To(failWithNumber(1064, "42601"))
		Expect(connect(ctx, 2, "?multiStatements=true").try(ctx, script)).To(failWithNumber(1062, "23505"))
		Expect(conn.lines(ctx, "SELECT s FROM Sample WHERE id = 10")).To(Equal([]string{";"}))
	})

	It("keeps MySQL's rules for when a transaction begins and ends", func(ctx context.Context) {
		writer := connect(ctx, 1, "?autocommit=0")
		seen := func() []string {
			return conn.lines(ctx, "SELECT id FROM Sample WHERE id BETWEEN 20 AND 29 ORDER BY id")
		}
		writer.exec(ctx, "INSERT INTO Sample (id) VALUES (20)", "ROLLBACK", "INSERT INTO Sample (id) VALUES (21)")
		Expect(writer.try(ctx, "BEGIN NOW")).To(failWithNumber(1064, "42601"))
		Expect(writer.try(ctx, "COMMIT NOW")).To(failWithNumber(1064, "42601"))
		Expect(seen()).To(BeEmpty())
		writer.exec(ctx, "BEGIN", "INSERT INTO Sample (id) VALUES (22)", "DROP TABLE IF EXISTS Nothing", "INSERT INTO Sample (id) VALUES (23)")
		Expect(seen()).To(Equal([]string{"21", "22"}))
		writer.exec(ctx, "SET @@session.autocommit = ON", "SET SESSION TRANSACTION READ ONLY")
		Expect(seen()).To(Equal([]string{"21", "22", "23"}))
		Expect(writer.try(ctx, "DELETE FROM Sample")).To(failWithNumber(1105, "25000"))
	})

	It("reports a conflict as a deadlock, after which the transaction is over", func(ctx context.Context) {
		conn.exec(ctx, "MERGE INTO Sample (id, l) VALUES (30, 0)", "BEGIN", "SELECT l FROM Sample WHERE id = 30")
		connect(ctx, 1, "").exec(ctx, "UPDATE Sample SET l = 5 WHERE id = 30")
		err := conn.try(ctx, "UPDATE Sample SET l = l + 1 WHERE id = 30")
		if err == nil {
			err = conn.try(ctx, "COMMIT")
		}
		Expect(err).To(failWithNumber(1213, "40001"))
		Expect(conn.lines(ctx, "SELECT l FROM Sample WHERE id = 30")).To(Equal([]string{"5"}))
	})

	It("streams a result that has no end, and frees it when the client leaves", func(ctx context.Context) {
		reading, leave := context.WithCancel(ctx)
		defer leave()
		rows, err := connect(ctx, 1, "").QueryContext(reading, "SELECT a._key FROM Person a, Person b, Person c, Person d, Town e")
		Expect(err).NotTo(HaveOccurred())
		defer rows.Close()
		for range 5000 {
			Expect(rows.Next()).To(BeTrue())
		}
		leave()
		awaitStatements(ctx, 0)
	})

	It("stops a statement at KILL QUERY, at its time-out, and when its client hangs up", func(ctx context.Context) {
		victim, outcome := connect(ctx, 0, ""), make(chan error, 1)
		id := victim.lines(ctx, "SELECT CONNECTION_ID()")[0]
		go func() { outcome <- victim.try(ctx, endless) }()
		awaitStatements(ctx, 1)
		stranger, err := tryMySQL(ctx, strings.Replace(dsn(0, ""), "anyone", "stranger", 1))
		Expect(err).NotTo(HaveOccurred())
		Expect(stranger.try(ctx, "KILL QUERY "+id)).To(failWithNumber(1094, "HY000"))
		conn.exec(ctx, "KILL QUERY "+id)
		Expect(<-outcome).To(failWithNumber(1317, "57014"))

		Expect(connect(ctx, 1, "?queryTimeout=20").try(ctx, endless)).To(failWithNumber(3024, "HYT00"))

		waiting, hangUp := context.WithCancel(ctx)
		go func() { outcome <- victim.try(waiting, endless) }()
		awaitStatements(ctx, 1)
		hangUp()
		Expect(<-outcome).To(MatchError(context.Canceled))
		awaitStatements(ctx, 0)
	})

	It("reads one node's partitions with local or nodeId, and replicated rows once", func(ctx context.Context) {
		const join = "SELECT p._key FROM Person p JOIN Town t ON p.town = t._key"
		var all []string
		for i := range 3 {
			local := connect(ctx, i, "town?local=true&lazy=true&distributedJoins=false&enforceJoinOrder=true&pageSize=7")
			share := local.lines(ctx, join)
			conn.exec(ctx, "SET nodeId = '"+cluster.Node(i).Embedded().Member()+"'")
			Expect(conn.lines(ctx, join)).To(ConsistOf(share))
			Expect(local.lines(ctx, "SELECT DATABASE(), @@pageSize, COUNT(*) FROM Town")).To(Equal([]string{"Town|7|10"}))
			all = append(all, share...)
		}
		conn.exec(ctx, "SET nodeId = DEFAULT")
		Expect(conn.lines(ctx, join)).To(And(HaveLen(100), ConsistOf(all)))
	})

	DescribeTable("refuses a connection that asks for", func(ctx context.Context, rest string, number int, state string) {
		_, err := tryMySQL(ctx, dsn(2, rest))
		Expect(err).To(failWithNumber(number, state))
	},
		Entry("an unknown database", "nowhere", 1049, "3F000"),
		Entry("an unknown node", "?nodeId=%27nobody%27", 1210, "22023"),
		Entry("an unknown variable", "?lasy=1", 1235, "0A000"),
		Entry("another character set", "?charset=latin1", 1235, "0A000"),
		Entry("another time zone", "?time_zone=%27CET%27", 1235, "0A000"),
	)

	DescribeTable("answers from the catalog", func(ctx context.Context, text string, want ...string) {
		Expect(connect(ctx, 0, "notes").lines(ctx, text)).To(Equal(want))
	},
		Entry(nil, "SHOW DATABASES LIKE 'p%'", "PUBLIC", "Person"),
		Entry(nil, "SHOW FULL TABLES", "Note|BASE TABLE"),
		Entry(nil, "SHOW TABLES FROM town", "Town"),
		Entry(nil, "DESCRIBE note", "id|bigint|NO|PRI||auto_increment", "shop|int|NO|PRI|7|", "body|varchar(20)|NO|MUL||"),
		Entry(nil, "SHOW INDEX FROM Note WHERE Collation = 'D'", "Note|1|newest|2|id|D|||||BTREE||"),
		Entry(nil, "SHOW VARIABLES LIKE 'autocommit'", "autocommit|1"),
		Entry(nil, "SELECT column_name FROM information_schema.key_column_usage WHERE table_name = 'note' ORDER BY ordinal_position", "id", "shop"),
	)

	It("shows a definition from which the table can be made again", func(ctx context.Context) {
		shown := conn.lines(ctx, "SHOW CREATE TABLE Shop.Note")
		conn.exec(ctx, strings.TrimPrefix(shown[0], "Note|"))
		Expect(conn.lines(ctx, "SHOW CREATE TABLE Note")).To(Equal(shown))
		Expect(shown[0]).To(And(ContainSubstring("CHECK (body <> '')"), HaveSuffix("WITH 'affinity_key=shop'")))
		conn.exec(ctx, "DROP TABLE PUBLIC.Note")
		Expect(conn.try(ctx, "DESCRIBE Note")).To(failWithNumber(1146, "42S02"))
	})

	It("survives any prefix of the statements that it reads itself", func(ctx context.Context) {
		for _, text := range []string{
			"SET SESSION lazy = (@@global.lazy), @@x.local := ON, NAMES utf8 COLLATE y, TRANSACTION ISOLATION LEVEL READ COMMITTED",
			"SHOW FULL COLUMNS FROM Sample IN PUBLIC WHERE (Field = x'27')", "SHOW CREATE TABLE PUBLIC.Sample", "KILL QUERY 99999999999",
			"SELECT IF(1, USER(), _binary 'a') AS b FROM information_schema.tables HAVING b = @@", "USE 'PUBLIC' ;",
		} {
			for end := range len(text) + 1 {
				if err := conn.try(ctx, text[:end]); err != nil {
					Expect(err).To(BeAssignableToTypeOf(&mysql.MySQLError{}), text[:end])
				}
			}
		}
	})

	It("hangs up on noise, and serves on", func(ctx context.Context) {
		random := rand.NewChaCha8([32]byte{})
		for length := range 60 {
			socket, err := net.Dial("tcp", cluster.Node(0).Embedded().MySQLAddress())
			Expect(err).NotTo(HaveOccurred())
			noise := make([]byte, length)
			_, _ = random.Read(noise)
			Expect(socket.Write(append([]byte{byte(length), 0, 0, 1}, noise...))).Error().To(Succeed())
			Expect(socket.(*net.TCPConn).CloseWrite()).To(Succeed())
			_, _ = io.Copy(io.Discard, socket) // It ends with a close or a reset.
			Expect(socket.Close()).To(Succeed())
		}
		Expect(conn.PingContext(ctx)).To(Succeed())
	})
})

var _ = Describe("The MySQL protocol of a secured node", func() {
	It("wants TLS and the password, and keeps to the user's rights", func(ctx context.Context) {
		cluster := harness.Start(harness.Options{Secured: true, Config: node.Config{Partitions: 2}})
		loadTowns(ctx, cluster.Client())
		mustExec(ctx, cluster.Client(), "CREATE USER ada WITH PASSWORD 'a-long-password'", "GRANT READ ON SCHEMA Town TO ada")
		logIn := func(login, options string) (mysqlConn, error) {
			return tryMySQL(ctx, login+"@tcp("+cluster.Node(0).Embedded().MySQLAddress()+")/Town"+options)
		}
		_, err := logIn("ada:a-long-password", "")
		Expect(err).To(failWithNumber(3159, "HY000"))
		for _, login := range []string{"ada", "ada:wrong", "nobody:a-long-password"} {
			_, err := logIn(login, "?tls=skip-verify")
			Expect(err).To(failWithNumber(1045, "28000"), login)
		}

		ada, err := logIn("ada:a-long-password", "?tls=skip-verify")
		Expect(err).NotTo(HaveOccurred())
		Expect(ada.lines(ctx, "SELECT COUNT(*) FROM Town")).To(Equal([]string{"10"}))
		Expect(ada.lines(ctx, "SELECT table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE'")).To(Equal([]string{"Town"}))
		for _, text := range []string{"DELETE FROM Town", "SELECT * FROM Person.Person", "SHOW CREATE TABLE Person.Person"} {
			Expect(ada.try(ctx, text)).To(failWithNumber(1142, "42501"), text)
		}
	})
})

var _ = Describe("A node's MySQL port", func() {
	start := func(ctx context.Context, listen, mysql string) (*node.Node, error) {
		n, err := node.Start(ctx, node.Config{Listen: listen, MySQL: mysql, InMemory: true, Partitions: 1})
		if err == nil {
			DeferCleanup(n.Close)
		}
		return n, err
	}

	It("is a free one beside port 0, may be off, and must be had if it is named", func(ctx context.Context) {
		first, err := start(ctx, "127.0.0.1:0", "")
		Expect(err).NotTo(HaveOccurred())
		Expect(tryMySQL(ctx, "tcp("+first.MySQLAddress()+")/")).Error().To(Succeed())
		Expect(start(ctx, "127.0.0.1:0", node.Off)).To(HaveField("MySQLAddress()", ""))
		Expect(start(ctx, "127.0.0.1:0", first.MySQLAddress())).Error().To(MatchError(ContainSubstring("cannot serve the MySQL protocol")))
	})
})
