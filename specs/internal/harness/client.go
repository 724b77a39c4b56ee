package harness

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/security"
	"github.com/troupe-db/troupe/remote/transport"
)

// Client connects a new client to the running nodes.
func (c *Cluster) Client() *client.Grid {
	GinkgoHelper()
	return c.ClientAs(c.Admin.User, c.Admin.Password)
}

// ClientAs is Client for a user of a secured cluster.
func (c *Cluster) ClientAs(user, password string) *client.Grid {
	GinkgoHelper()
	return connect(c.Addresses(), client.TLS(c.Admin.TLS), client.Login(user, password))
}

// URL is the address at which a user reaches a secured cluster.
func (c *Cluster) URL(user string) string {
	return fmt.Sprintf("troupe://%s@%s?ca=%s", user, strings.Join(c.Addresses(), ","), url.QueryEscape(security.AuthorityPath(c.Secrets)))
}

func (c *Cluster) secure() {
	GinkgoHelper()
	c.Secrets = filepath.Join(c.dir, "secrets")
	Expect(security.Issue(c.Secrets, "localhost")).To(Succeed())
	c.options.Config.Security = security.NodePath(c.Secrets, "localhost")
	target, err := transport.ParseTarget(c.URL(security.FirstUserName) + "&password-file=" + url.QueryEscape(security.PasswordPath(c.Secrets)))
	Expect(err).NotTo(HaveOccurred())
	c.Admin = target.Login
}

// Connect connects a new client to the nodes at the addresses.
func Connect(addresses ...string) *client.Grid {
	GinkgoHelper()
	return connect(addresses)
}

func connect(addresses []string, options ...client.Option) *client.Grid {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	grid, err := client.Connect(ctx, strings.Join(addresses, ","), options...)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(grid.Close)
	return grid
}
