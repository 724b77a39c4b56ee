package transport_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("An address", func() {
	It("names a user, hosts and a schema", func() {
		target, err := transport.ParseTarget("troupe://ann%40shop@one,[::1]:7410/my%20shop")
		Expect(err).NotTo(HaveOccurred())
		Expect(target.Seeds).To(Equal([]string{"one:7400", "[::1]:7410"}))
		Expect([]string{target.Login.User, target.Schema}).To(Equal([]string{"ann@shop", "my shop"}))
		Expect(target.Login.TLS).NotTo(BeNil())
	})

	It("takes the password from its own file, else from the environment, else from the environment's file", func() {
		file := filepath.Join(GinkgoT().TempDir(), "password")
		Expect(os.WriteFile(file, []byte("\ufeffin a file \r\n"), 0o600)).To(Succeed())
		GinkgoT().Setenv(transport.PasswordVariable, "")
		GinkgoT().Setenv(transport.PasswordFileVariable, file)
		Expect(transport.ParseTarget("troupe://ann@one")).To(HaveField("Login.Password", "in a file "))
		GinkgoT().Setenv(transport.PasswordVariable, "set")
		Expect(transport.ParseTarget("troupe://ann@one")).To(HaveField("Login.Password", "set"))
		Expect(transport.ParseTarget("troupe://ann@one?password-file=" + file)).To(HaveField("Login.Password", "in a file "))
		Expect(transport.ParseTarget("troupe://one")).To(HaveField("Login", BeZero()))
	})

	DescribeTable("is refused without being quoted",
		func(address string) {
			_, err := transport.ParseTarget(address)
			Expect(err).To(And(MatchError(schema.CodeBadArgument), MatchError(Not(ContainSubstring("secret")))))
		},
		Entry(nil, "troupe://ann:secret@one"), Entry(nil, "troupe://ann:secret/1@one"), Entry(nil, "troupe://ann@one?password=secret"),
		Entry(nil, "ann:secret@one"), Entry(nil, "troupe://one?secret"), Entry(nil, "troupe://one/%secret"), Entry(nil, "troupe://one?ca=/no/such/file"),
	)
})
