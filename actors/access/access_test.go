package access_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
)

func TestAccess(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Access")
}

// isRequest tells a request from a reply, which has an error, and from a part of either, which has no id.
func isRequest(message protoreflect.MessageDescriptor) bool {
	fields := message.Fields()
	return fields.ByName("error") == nil && (fields.ByName("id") != nil && fields.ByName("id").Kind() == protoreflect.Uint64Kind || fields.ByName("session") != nil)
}

var _ = Describe("A cluster's users", Ordered, func() {
	var catalog *schema.Catalog
	var door *access.Doorkeeper

	BeforeAll(func() {
		root := &schema.User{Name: "root", PasswordHash: access.HashPassword("secret"), Grants: []schema.Grant{{Right: schema.AdminRight}}}
		var err error
		catalog, err = new(schema.Catalog).Apply(&schema.Edit{Users: []*schema.User{root}})
		Expect(err).NotTo(HaveOccurred())
		door = access.NewDoorkeeper(func() *schema.Catalog { return catalog })
	})

	It("meet a rule for every request that a client can send, and may send nothing else", func(ctx SpecContext) {
		caller, err := door.LogIn(ctx, "root", "secret")
		Expect(err).NotTo(HaveOccurred())
		for _, kind := range transport.ClientMessages() {
			hasRule := caller.Permit(kind.New().Interface()) != access.ErrNoRule //nolint:errorlint // Its code is shared.
			Expect(hasRule).To(Equal(isRequest(kind.Descriptor())),
				"%s should have a case in Caller.Permit exactly if it is a request", kind.Descriptor().Name())
		}
		Expect(caller.Permit(&messages.Command{})).To(BeIdenticalTo(access.ErrNoRule))
	})

	It("are refused alike for a wrong name and a wrong password", func(ctx SpecContext) {
		_, wrongPassword := door.LogIn(ctx, "root", "")
		Expect(wrongPassword).To(MatchError(schema.CodeBadLogin))
		_, wrongName := door.LogIn(ctx, "nobody", "")
		Expect(wrongName).To(Equal(wrongPassword))
	})

	It("are in the cluster's own record, and in no catalog that a client or a partition gets", func() {
		Expect(string(catalog.Encode())).NotTo(ContainSubstring("root"))
		restored, err := schema.DecodeCatalog(catalog.EncodeWithUsers())
		Expect(err).NotTo(HaveOccurred())
		Expect(restored.Users()).To(Equal(catalog.Users()))
	})
})
