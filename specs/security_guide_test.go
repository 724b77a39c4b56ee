package specs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("The security guide", Label("norace"), func() {
	It("secures three nodes in network namespaces of their own, when followed word for word", func(ctx SpecContext) {
		// All that the script makes, processes included, ends with these namespaces.
		apart := []string{"--user", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"}
		if exec.Command("unshare", append(apart, "ip", "link", "add", "probe", "type", "veth")...).Run() != nil {
			harness.Lacking("unshare and ip cannot make network namespaces here")
		}
		guide, err := os.ReadFile(filepath.Join(harness.Checkout(), "docs", "security.md"))
		Expect(err).NotTo(HaveOccurred())
		arguments := append(apart, "bash", filepath.Join(harness.Checkout(), "specs", "testdata", "three_machines.sh"))
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(guide, -1) {
			arguments = append(arguments, string(block[1]))
		}
		script := exec.CommandContext(ctx, "unshare", arguments...)
		script.Dir, script.Stderr = GinkgoT().TempDir(), GinkgoWriter
		script.Env = append(os.Environ(), "PATH="+filepath.Dir(harness.Binary())+":"+os.Getenv("PATH"))
		output, err := script.Output()
		Expect(err).NotTo(HaveOccurred(), "%s", output)
		Expect(string(output)).To(MatchRegexp(`(?s)open --listen: .*needs TLS and users.*open --mysql: .*needs TLS and users.*` +
			`kettle.*stranger: .*bad_login.*clerk: .*permission_denied.*no partition is lost.*removed 10.0.0.3:7400.*kettle`))
	})
})
