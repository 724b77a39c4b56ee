package specs_test

import (
	"crypto/tls"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/remote/security"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// companyScript makes, in a node's folder, a certificate with the subject $2 from an intermediate of the authority in $1.
const companyScript = `set -e
new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 90'
[ -f $1/root.pem ] || $new -subj /CN=Root -keyout $1/root.key -out $1/root.pem
$new -subj /CN=Middle -CA $1/root.pem -CAkey $1/root.key -keyout middle.key -out middle.pem
$new -subj $2 -CA middle.pem -CAkey middle.key -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth \
	-addext subjectAltName=IP:127.0.0.1 -keyout node-key.pem -out node.pem
cat middle.pem >> node.pem
cp $1/root.pem ca.pem`

var _ = Describe("A secured cluster", func() {
	small := node.Config{Partitions: 2}

	newFolder := func() string {
		dir := GinkgoT().TempDir()
		Expect(security.Issue(dir, "localhost")).To(Succeed())
		return security.NodePath(dir, "localhost")
	}
	join := func(ctx SpecContext, address, folder string) (*node.Node, error) {
		config := node.Config{Listen: "127.0.0.1:0", InMemory: true, Partitions: 2, Security: folder}
		if address != "" {
			config.Join = []string{address}
		}
		started, err := node.Start(ctx, config)
		if err == nil {
			DeferCleanup(started.Close)
		}
		return started, err
	}

	It("admits no node that is open, or has a certificate from elsewhere", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Secured: true, Config: small})
		address, stranger := cluster.Addresses()[0], newFolder()
		Expect(join(ctx, address, "")).Error().To(MatchError(ContainSubstring("only nodes started with --security")))
		Expect(join(ctx, address, stranger)).Error().To(MatchError(ContainSubstring("cannot trust the node")))

		By("trusting the cluster, as any client may")
		theirs, err := os.ReadFile(security.AuthorityPath(cluster.Secrets))
		Expect(err).NotTo(HaveOccurred())
		own, err := os.ReadFile(security.AuthorityPath(stranger))
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(security.AuthorityPath(stranger), append(own, theirs...), 0o600)).To(Succeed())
		Expect(join(ctx, address, stranger)).Error().To(MatchError(ContainSubstring("not one of this cluster's nodes")))
		Expect(cluster.Map().Members).To(HaveLen(1))
	})

	It("works with a company's authority, whose other certificates make no node", func(ctx SpecContext) {
		if _, err := exec.LookPath("openssl"); err != nil {
			harness.Lacking("openssl is not installed")
		}
		company := GinkgoT().TempDir()
		issued := func(subject string) string {
			script := exec.Command("sh", "-c", companyScript, "sh", company, subject)
			script.Dir, script.Stderr = newFolder(), GinkgoWriter
			Expect(script.Run()).To(Succeed())
			return script.Dir
		}
		first, err := join(ctx, "", issued("/O=Acme/OU=grid/CN=one"))
		Expect(err).NotTo(HaveOccurred())
		Expect(join(ctx, first.Address(), issued("/O=Acme/OU=grid/CN=two"))).Error().NotTo(HaveOccurred())
		Expect(join(ctx, first.Address(), issued("/O=Acme/OU=web/CN=three"))).Error().To(MatchError(ContainSubstring("differs in O or OU")))
	})

	It("takes up a renewed certificate, and outlasts a broken one", func() {
		cluster := harness.Start(harness.Options{Secured: true, Config: small})
		serial := func() string {
			conn, err := tls.Dial("tcp", cluster.Addresses()[0], cluster.Admin.TLS)
			Expect(err).NotTo(HaveOccurred())
			defer conn.Close()
			return conn.ConnectionState().PeerCertificates[0].SerialNumber.String()
		}
		old := serial()
		Expect(os.WriteFile(filepath.Join(security.NodePath(cluster.Secrets, "localhost"), "node.pem"), []byte("half"), 0o600)).To(Succeed())
		Expect(serial()).To(Equal(old))
		Expect(security.Issue(cluster.Secrets, "localhost")).To(Succeed())
		Expect(serial()).NotTo(Equal(old))
	})

	It("keeps its users across a restart, in private files, and never starts open", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Secured: true, Durable: true, Config: small})
		mustExec(ctx, cluster.Client(), "CREATE USER ann WITH PASSWORD 'very secret'")
		only := cluster.Node(0)
		only.Stop()
		for _, root := range []string{only.Dir, cluster.Secrets} {
			Expect(filepath.Walk(root, func(path string, info fs.FileInfo, _ error) error {
				content, _ := os.ReadFile(path) // A folder has none.
				Expect(string(content)).NotTo(ContainSubstring("very secret"))
				Expect(info.Mode().Perm()&0o077).To(BeZero(), path)
				return nil
			})).To(Succeed())
		}
		Expect(node.Start(ctx, node.Config{Listen: only.Address(), DataDir: only.Dir})).Error().To(MatchError(ContainSubstring("has users")))
		only.Start()
		Expect(answerOf(ctx, cluster.ClientAs("ann", "very secret"), "SELECT 1")).To(HaveLen(1))
	})

	It("gets its first user back from whoever can restart a node", func(ctx SpecContext) {
		reset := false
		cluster := harness.Start(harness.Options{Secured: true, Durable: true, Config: small, Adjust: func(_ int, c *node.Config) { c.ResetAdmin = reset }})
		mustExec(ctx, cluster.Client(), "CREATE USER ann WITH PASSWORD 'lost'", "GRANT ADMIN ON ALL SCHEMAS TO ann", "REVOKE ADMIN ON ALL SCHEMAS FROM admin")
		cluster.Node(0).Stop()
		Expect(harness.Run("secure", cluster.Secrets, "localhost", "--new-password").ExitCode).To(BeZero())
		password, err := os.ReadFile(security.PasswordPath(cluster.Secrets))
		Expect(password, err).NotTo(ContainSubstring(cluster.Admin.Password))
		reset = true
		cluster.Node(0).Start()
		mustExec(ctx, cluster.ClientAs("admin", strings.TrimSpace(string(password))), "ALTER USER ann WITH PASSWORD 'found'")
	}, Label("norace"))

	It("hangs up on a caller that says nothing", Label("norace"), func() {
		socket, err := net.Dial("tcp", harness.Start(harness.Options{Secured: true, Config: small}).Addresses()[0])
		Expect(err).NotTo(HaveOccurred())
		defer socket.Close()
		Expect(socket.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
		Expect(io.ReadAll(socket)).To(BeEmpty())
	})

	It("is the only kind with users", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Config: small})
		Expect(cluster.Client().Exec(ctx, "CREATE USER ann WITH PASSWORD 'x'")).Error().To(MatchError(schema.CodeUnsupported))
		Expect(client.Connect(ctx, "troupe://ann@"+cluster.Addresses()[0])).Error().To(MatchError(ContainSubstring("has no TLS and no users")))
	})
})
