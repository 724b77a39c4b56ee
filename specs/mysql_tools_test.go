package specs_test

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/remote/security"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// runTool runs a program that a user may lack, which must succeed, and returns all that it printed.
func runTool(ctx context.Context, program string, args ...string) string {
	GinkgoHelper()
	if _, err := exec.LookPath(program); err != nil {
		harness.Lacking(program + " is not installed; .ci/run lists the packages")
	}
	output, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s printed:\n%s", program, output)
	return string(output)
}

// loadTowns makes a partitioned cache Person of 100 entries, who live in the 10 of a replicated cache Town.
func loadTowns(ctx context.Context, grid *client.Grid) {
	GinkgoHelper()
	type Person struct {
		Town int `troupe:"town"`
	}
	type Town struct {
		Name string `troupe:"name"`
	}
	people := openCache[int, Person](ctx, grid, "Person")
	towns := openCache[int, Town](ctx, grid, "Town", client.Replicated())
	for id := range 100 {
		Expect(people.Put(ctx, id, Person{id % 10})).To(Succeed())
	}
	for id := range 10 {
		Expect(towns.Put(ctx, id, Town{fmt.Sprint("town ", id)})).To(Succeed())
	}
}

var _ = Describe("MySQL's tools", Ordered, ContinueOnFailure, Label("norace"), func() {
	const patience = SpecTimeout(3 * time.Minute)
	var cluster, secured *harness.Cluster
	var securedAddress, authority string
	address := func(index int) string { return cluster.Node(index).Embedded().MySQLAddress() }
	hostAndPort := func(index int) (host, port string) {
		host, port, _ = net.SplitHostPort(address(index))
		return host, port
	}

	BeforeAll(func(ctx context.Context) {
		cluster = harness.Start(harness.Options{Nodes: 3, Config: node.Config{Partitions: 6}})
		loadTowns(ctx, cluster.Client())

		secured = harness.Start(harness.Options{Nodes: 2, Secured: true, Config: node.Config{Partitions: 4}})
		loadTowns(ctx, secured.Client())
		mustExec(ctx, secured.Client(), "CREATE USER ada WITH PASSWORD 'a-long-password'", "GRANT ADMIN ON ALL SCHEMAS TO ada")
		securedAddress, authority = secured.Node(0).Embedded().MySQLAddress(), security.AuthorityPath(secured.Secrets)
	})

	It("serve the mariadb command line", func(ctx context.Context) {
		host, port := hostAndPort(1)
		Expect(runTool(ctx, "mariadb", "--no-defaults", "-h", host, "-P", port, "Town", "-e",
			`SHOW TABLES; DESCRIBE Town; USE Person; SELECT DATABASE(), COUNT(*), 'a\' || 'b' AS s FROM Person`, "--raw")).To(Equal(
			"Tables_in_Town\nTown\n" +
				"Field\tType\tNull\tKey\tDefault\tExtra\n_key\tbigint\tNO\tPRI\tNULL\t\nname\tvarchar(65535)\tYES\t\tNULL\t\n" +
				"DATABASE()\tCOUNT(*)\ts\nPerson\t100\ta\\b\n"))

		host, port, _ = net.SplitHostPort(securedAddress)
		Expect(runTool(ctx, "mariadb", "--no-defaults", "-h", host, "-P", port, "-u", "ada", "-pa-long-password",
			"--ssl-ca", authority, "--ssl-verify-server-cert", "-Ne", "SELECT USER()")).To(Equal("ada\n"))
	}, patience)

	It("serve PyMySQL, with SQLAlchemy's reflection", func(ctx context.Context) {
		const python = "/usr/bin/python3" // The one for which Debian's packages are.
		if exec.CommandContext(ctx, python, "-c", "import pymysql, sqlalchemy").Run() != nil {
			harness.Lacking("python3-pymysql and python3-sqlalchemy are not installed")
		}
		for _, url := range []string{
			"anyone@" + address(2) + "/PUBLIC?binary_prefix=true",
			"ada:a-long-password@" + securedAddress + "/PUBLIC?binary_prefix=true&ssl_ca=" + authority,
		} {
			Expect(runTool(ctx, python, "testdata/python/tour.py", "mysql+pymysql://"+url)).To(BeEmpty())
		}
	}, patience)

	It("serve sysbench from prepare to cleanup", func(ctx context.Context) {
		host, _ := hostAndPort(0)
		sysbench := func(args ...string) string {
			_, first := hostAndPort(0)
			_, second := hostAndPort(1)
			_, third := hostAndPort(2)
			return runTool(ctx, "sysbench", append([]string{
				"oltp_read_write", "--mysql-host=" + host, "--mysql-port=" + first + "," + second + "," + third,
				"--mysql-db=PUBLIC", "--table-size=1000", "--threads=3", "--time=0", "--events=60",
			}, args...)...)
		}
		sysbench("prepare")
		Expect(sysbench("run")).To(MatchRegexp(`transactions: +60 `))
		grid := cluster.Client()
		Expect(numberOf(ctx, grid, "SELECT COUNT(*) FROM sbtest1 WHERE id BETWEEN 1 AND 1000")).To(BeEquivalentTo(1000))
		sysbench("cleanup")
		Expect(numberOf(ctx, grid, "SELECT COUNT(*) FROM SYS.TABLES WHERE table_name = 'sbtest1'")).To(BeZero())
	}, patience)

	It("serve both JDBC connectors, with statements prepared on either side", func(ctx context.Context) {
		project := filepath.Join("testdata", "jdbc")
		runTool(ctx, "mvn", "--batch-mode", "--quiet", "--file", project, "compile")
		runTool(ctx, "java", "-XX:TieredStopAtLevel=1", "-cp", project+"/target/classes:"+project+"/target/dependency/*", "Tour",
			"jdbc:mariadb://"+address(0)+"/PUBLIC?user=anyone",
			"jdbc:mariadb://"+address(1)+"/PUBLIC?user=anyone&useServerPrepStmts=true",
			"jdbc:mysql://"+address(2)+"/PUBLIC?user=anyone&rewriteBatchedStatements=true",
			"jdbc:mysql://"+address(0)+"/PUBLIC?user=anyone&useServerPrepStmts=true&useInformationSchema=false",
			"jdbc:mariadb://"+securedAddress+"/PUBLIC?user=ada&password=a-long-password&sslMode=verify-full&serverSslCert="+authority,
			"jdbc:mysql://"+securedAddress+"/PUBLIC?user=ada&password=a-long-password&sslMode=REQUIRED")
	}, patience)
})
