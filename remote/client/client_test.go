package client_test

import (
	"os/exec"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestClient(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "client")
}

var _ = Describe("The client", func() {
	It("brings neither the SQL parser nor Raft into a program", func() {
		dependencies, err := exec.Command("go", "list", "-deps", ".").Output()
		Expect(string(dependencies), err).To(And(
			ContainSubstring("protoactor-go/actor"), Not(ContainSubstring("pingcap")), Not(ContainSubstring("hashicorp/raft"))))
	})
})
