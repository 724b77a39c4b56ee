package specs_test

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"strings"

	"github.com/go-sql-driver/mysql"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

type jewel struct {
	Carats int64 `troupe:"carats,index"`
}

type vault = client.Cache[int64, jewel]

// A wayIn does one thing to a cluster, under a login.
type wayIn func(ctx context.Context, cluster *harness.Cluster, login transport.Login) error

func byClient(use func(context.Context, *client.Grid) error) wayIn {
	return func(ctx context.Context, cluster *harness.Cluster, login transport.Login) error {
		grid, err := client.Connect(ctx, cluster.Addresses()[0], client.TLS(login.TLS), client.Login(login.User, login.Password))
		if err != nil {
			return err
		}
		defer grid.Close()
		return use(ctx, grid)
	}
}

// byCache opens the cache first. The user "lapsed" may read just for that, so that opening is not what is refused.
func byCache(use func(context.Context, *client.Grid, *vault) error) wayIn {
	return func(ctx context.Context, cluster *harness.Cluster, login transport.Login) error {
		return byClient(func(ctx context.Context, grid *client.Grid) error {
			if login.User == "lapsed" {
				Expect(bySQL("GRANT READ ON SCHEMA vault TO lapsed")(ctx, cluster, cluster.Admin)).To(Succeed())
			}
			cache := openCache[int64, jewel](ctx, grid, "vault")
			if login.User == "lapsed" {
				Expect(bySQL("REVOKE READ ON SCHEMA vault FROM lapsed")(ctx, cluster, cluster.Admin)).To(Succeed())
			}
			return use(ctx, grid, cache)
		})(ctx, cluster, login)
	}
}

func byEntries(query func(context.Context, *vault) ([]client.Entry[int64, jewel], error)) wayIn {
	return byCache(func(ctx context.Context, _ *client.Grid, cache *vault) error { return failureOf(query(ctx, cache)) })
}

func bySQL(text string) wayIn {
	return byClient(func(ctx context.Context, grid *client.Grid) error { return failureOf(grid.Exec(ctx, text)) })
}

// byDrain names no member, so an administrator is told just that.
func byDrain() wayIn {
	return func(ctx context.Context, cluster *harness.Cluster, login transport.Login) error {
		reply, err := transport.Ask[*messages.AdminReply](ctx, cluster.Addresses()[0], login, &messages.DrainRequest{Member: "nobody"})
		if err != nil || reply.Error == nil || errors.Is(reply.Error.Err(), schema.CodeBadArgument) {
			return err
		}
		return reply.Error.Err()
	}
}

func byMySQL(use func(context.Context, *sql.DB) error) wayIn {
	return func(ctx context.Context, cluster *harness.Cluster, login transport.Login) error {
		config := mysql.NewConfig()
		config.Addr, config.User, config.Passwd = cluster.Node(0).Embedded().MySQLAddress(), login.User, login.Password
		config.TLS = login.TLS.Clone()
		connector, err := mysql.NewConnector(config)
		Expect(err).NotTo(HaveOccurred())
		db := sql.OpenDB(connector)
		defer db.Close()
		err = use(ctx, db)
		if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
			for _, code := range []schema.Code{schema.CodeBadLogin, schema.CodeDenied} {
				if code.SQLState() == string(refusal.SQLState[:]) || code == schema.CodeBadLogin && strings.Contains(refusal.Message, "TLS") {
					return code
				}
			}
		}
		return err
	}
}

var _ = Describe("Rights", Ordered, ContinueOnFailure, func() {
	const password = "open sesame"
	var cluster *harness.Cluster
	var admin *client.Grid

	BeforeAll(func(ctx SpecContext) {
		cluster = harness.Start(harness.Options{Nodes: 2, Secured: true, Config: node.Config{
			Partitions: 2, MySQL: "127.0.0.1:0",
			Functions: []function.Function{function.Scalar("twice", func(n int64) int64 { return 2 * n })},
		}})
		admin = cluster.Client()
		cache := openCache[int64, jewel](ctx, admin, "vault")
		Expect(cache.Put(ctx, 1, jewel{5})).To(Succeed())
		mustExec(ctx, admin, "CREATE TABLE shop.item (id BIGINT PRIMARY KEY)")
		mustExec(ctx, admin, "CREATE VIEW shop.showcase AS SELECT carats FROM vault.jewel")
		mustExec(ctx, admin, "CREATE VIEW vault.combination AS SELECT 1234 AS digits")
		for user, right := range map[string]string{
			"lapsed": "ADMIN ON shop", "reader": "READ ON vault", "writer": "WRITE ON vault", "keeper": "ADMIN ON vault",
			"auditor": "READ ON ALL SCHEMAS", "chief": "ADMIN ON ALL SCHEMAS",
		} {
			Expect(admin.Exec(ctx, "CREATE USER "+user+" WITH PASSWORD ?", password)).Error().NotTo(HaveOccurred())
			mustExec(ctx, admin, "GRANT "+right+" TO "+user)
			mustExec(ctx, admin, "GRANT ADMIN ON shop TO "+user)
		}
	})

	mentioning := func(pattern string) OmegaMatcher { return ContainElement(MatchRegexp(pattern)) }
	as := func(user, password string) transport.Login {
		return transport.Login{TLS: cluster.Admin.TLS, User: user, Password: password}
	}

	DescribeTable("are checked on every way in",
		func(ctx SpecContext, tooFew, enough string, enter wayIn) {
			Expect(enter(ctx, cluster, transport.Login{})).To(MatchError(schema.CodeBadLogin), "without TLS")
			Expect(enter(ctx, cluster, as("", ""))).To(MatchError(schema.CodeBadLogin), "without a login")
			Expect(enter(ctx, cluster, as(enough, "open barley"))).To(MatchError(schema.CodeBadLogin), "with a wrong password")
			Expect(enter(ctx, cluster, as(tooFew, password))).To(MatchError(schema.CodeDenied), "with too few rights")
			Expect(enter(ctx, cluster, as(enough, password))).To(Succeed())
			Expect(enter(ctx, cluster, as(tooFew, password))).NotTo(Succeed(), "once another has run it")
		},
		Entry("open", "lapsed", "reader", byClient(func(ctx context.Context, grid *client.Grid) error { return failureOf(grid.OpenTable(ctx, "vault")) })),
		Entry("create a cache", "keeper", "chief", byClient(func(ctx context.Context, grid *client.Grid) error {
			return failureOf(client.OpenCache[int64, int64](ctx, grid, "annex"))
		})),
		Entry("get", "lapsed", "reader", byCache(func(ctx context.Context, _ *client.Grid, c *vault) error { return failureOf(c.Contains(ctx, 1)) })),
		Entry("put", "reader", "writer", byCache(func(ctx context.Context, _ *client.Grid, c *vault) error { return c.Put(ctx, 2, jewel{1}) })),
		Entry("put with a deadline", "reader", "writer", byCache(func(ctx context.Context, _ *client.Grid, c *vault) error {
			return c.WithTTL(schema.MaxCursorIdle).Put(ctx, 3, jewel{1})
		})),
		Entry("clear", "reader", "writer", byCache(func(ctx context.Context, _ *client.Grid, c *vault) error { return c.Clear(ctx) })),
		Entry("get in a transaction", "lapsed", "reader", byCache(func(ctx context.Context, grid *client.Grid, c *vault) error {
			return grid.Transact(ctx, func(tx *client.Tx) error { return failureOf(c.In(tx).Contains(ctx, 1)) })
		})),
		Entry("put in a transaction", "reader", "writer", byCache(func(ctx context.Context, grid *client.Grid, c *vault) error {
			return grid.Transact(ctx, func(tx *client.Tx) error { return c.In(tx).PutAll(ctx, map[int64]jewel{1: {1}, 2: {2}, 3: {3}}) })
		})),
		Entry("put after SQL in a transaction", "reader", "writer", byCache(func(ctx context.Context, grid *client.Grid, c *vault) error {
			return grid.Transact(ctx, func(tx *client.Tx) error {
				return errors.Join(failureOf(tx.Exec(ctx, "SELECT 1")), c.In(tx).Put(ctx, 1, jewel{7}))
			})
		})),
		Entry("scan", "lapsed", "reader", byEntries(func(ctx context.Context, c *vault) ([]client.Entry[int64, jewel], error) {
			return client.Collect(c.Scan(ctx))
		})),
		Entry("index query", "lapsed", "reader", byEntries(func(ctx context.Context, c *vault) ([]client.Entry[int64, jewel], error) {
			return client.Collect(c.Index(ctx, client.Gt("carats", 0)))
		})),
		Entry("watch", "lapsed", "reader", byCache(func(ctx context.Context, _ *client.Grid, c *vault) error {
			watch, err := c.Watch(ctx)
			if err == nil {
				watch.Close()
			}
			return err
		})),
		Entry("SQL by key", "lapsed", "reader", bySQL("SELECT carats FROM vault.jewel WHERE _key = 1")),
		Entry("SQL that need read nothing", "lapsed", "reader", bySQL("SELECT * FROM vault.jewel WHERE FALSE")),
		Entry("a function", "lapsed", "reader", bySQL("SELECT twice(carats) FROM vault.jewel")),
		Entry("a subquery of a write", "lapsed", "reader", bySQL("DELETE FROM shop.item WHERE id IN (SELECT carats FROM vault.jewel)")),
		Entry("a table under a view", "lapsed", "reader", bySQL("SELECT * FROM shop.showcase")),
		Entry("a view over no table", "lapsed", "reader", bySQL("SELECT * FROM vault.combination")),
		Entry("a new view", "lapsed", "reader", bySQL("CREATE OR REPLACE VIEW shop.peephole AS SELECT * FROM vault.jewel")),
		Entry("a copy of a table", "lapsed", "reader", bySQL("CREATE TABLE shop.replica AS SELECT * FROM vault.jewel")),
		Entry("EXPLAIN", "lapsed", "reader", bySQL("EXPLAIN SELECT * FROM vault.jewel")),
		Entry("EXPLAIN ANALYZE of a write", "reader", "writer", bySQL("EXPLAIN ANALYZE DELETE FROM vault.jewel WHERE carats > 9")),
		Entry("a write by key", "reader", "writer", bySQL("UPDATE vault.jewel SET carats = 3 WHERE _key = 1")),
		Entry("a definition", "writer", "keeper", bySQL("CREATE TABLE vault.drawer (id INT PRIMARY KEY)")),
		Entry("a drop", "writer", "keeper", bySQL("DROP TABLE vault.drawer")),
		Entry("OQL", "lapsed", "reader", byClient(func(ctx context.Context, grid *client.Grid) error {
			return failureOf(client.SelectOQL[int64](ctx, grid, "SELECT j.carats FROM /vault j"))
		})),
		Entry("others' statements", "keeper", "auditor", bySQL("SELECT * FROM SYS.SQL_QUERIES")),
		Entry("the list of users", "keeper", "auditor", bySQL("SELECT * FROM SYS.USERS")),
		Entry("a backup", "keeper", "auditor", byClient(func(ctx context.Context, grid *client.Grid) error { return failureOf(grid.Backup(ctx, io.Discard)) })),
		Entry("a new user", "keeper", "chief", bySQL("CREATE USER guest WITH PASSWORD 'x'")),
		Entry("another's password", "keeper", "chief", bySQL("ALTER USER guest WITH PASSWORD 'y'")),
		Entry("a grant", "keeper", "chief", bySQL("GRANT READ ON annex TO keeper")),
		Entry("a drain", "auditor", "chief", byDrain()),
		Entry("MySQL", "reader", "writer", byMySQL(func(ctx context.Context, db *sql.DB) error {
			return failureOf(db.ExecContext(ctx, "DELETE FROM vault.jewel WHERE carats > 9"))
		})),
		Entry("a MySQL prepare", "lapsed", "reader", byMySQL(func(ctx context.Context, db *sql.DB) error {
			return failureOf(db.PrepareContext(ctx, "SELECT * FROM vault.jewel WHERE carats > ?"))
		})),
	)

	It("tell nothing of a schema that the user may not read", func(ctx SpecContext) {
		grid := cluster.ClientAs("lapsed", password)
		for _, view := range []string{"SYS.SCHEMAS", "SYS.TABLE_COLUMNS", "SYS.VIEWS", "INFORMATION_SCHEMA.COLUMNS"} {
			Expect(answerOf(ctx, admin, "SELECT * FROM "+view)).To(mentioning("'vault'"))
			Expect(answerOf(ctx, grid, "SELECT * FROM "+view)).To(And(mentioning("'shop'"), Not(mentioning("'vault'"))))
		}
		Expect(grid.Exec(ctx, "SELECT carots FROM vault.jewel")).Error().To(MatchError(Not(ContainSubstring("carats"))))
	})

	It("follow a user's changes on open connections", func(ctx SpecContext) {
		mustExec(ctx, admin, "CREATE USER temp WITH PASSWORD 'first secret'")
		grid := cluster.ClientAs("TEMP", "first secret")
		mustExec(ctx, grid, "ALTER USER temp WITH PASSWORD 'second secret'")
		Expect(bySQL("SELECT 1")(ctx, cluster, as("temp", "first secret"))).To(MatchError(schema.CodeBadLogin))
		grid = cluster.ClientAs("temp", "second secret")
		mustExec(ctx, admin, "DROP USER temp")
		mustExec(ctx, admin, "CREATE USER temp WITH PASSWORD 'second secret'")
		Expect(grid.Exec(ctx, "SELECT 1")).Error().To(MatchError(ContainSubstring("has been dropped")))
	})

	It("keep passwords out of errors and system views", func(ctx SpecContext) {
		for _, text := range []string{
			"/* new */ create user eve with pasword 'secret'", "CRATE USER eve PASSWORD 'secret'", "ALTER USER eve WITH PASSWORD secret",
			"SELECT 1; CREATE USER eve IDENTIFIED BY 'secret'", "SET PASSWORD = 'secret'", "CREATE ROLE eve PASSWORD 'secret'",
			"GRANT ALL ON *.* TO eve IDENTIFIED BY 'secret'",
		} {
			Expect(admin.Exec(ctx, text)).Error().To(MatchError(Not(ContainSubstring("secret"))))
		}
		Expect(answerOf(ctx, admin, "SELECT sql FROM SYS.SQL_QUERIES_HISTORY")).To(And(mentioning("create user eve"), Not(mentioning("secret|sesame"))))
		Expect(answerOf(ctx, admin, "SELECT * FROM SYS.USERS")).To(And(mentioning("WRITE ON SCHEMA VAULT"), Not(mentioning("sesame|argon"))))
	})

	It("refuse a change that would mislead, or leave nobody in charge", func(ctx SpecContext) {
		Expect(admin.Exec(ctx, "REVOKE READ ON vault FROM writer")).Error().To(MatchError(ContainSubstring("would keep READ ON SCHEMA VAULT through WRITE")))
		Expect(admin.Exec(ctx, "CREATE USER Writer WITH PASSWORD 'x'")).Error().To(MatchError(schema.CodeAlreadyExists))
		Expect(admin.Exec(ctx, "CREATE USER blank WITH PASSWORD ''")).Error().To(MatchError(schema.CodeBadArgument))
		mustExec(ctx, admin, "REVOKE ALL ON ALL SCHEMAS FROM chief")
		Expect(admin.Exec(ctx, "DROP USER admin")).Error().To(MatchError(ContainSubstring("no user left")))
	})
})
