package harness

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Checkout is the root of the repository, found upwards from the working directory.
func Checkout() string {
	GinkgoHelper()
	dir, err := os.Getwd()
	Expect(err).NotTo(HaveOccurred())
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	Fail("the specs must run inside the checkout")
	return ""
}

// Data is the path of a public data set, which the repository does not hold. The sets lie in
// TROUPE_DATA, or else in shared/data beside the checkout. A spec whose data is missing is
// skipped, except in CI, where it fails.
func Data(elements ...string) string {
	GinkgoHelper()
	root := os.Getenv("TROUPE_DATA")
	if root == "" {
		root = filepath.Join(Checkout(), "..", "shared", "data")
	}
	path := filepath.Join(root, filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		Lacking(path + " is missing: set TROUPE_DATA to the folder of the data sets")
	}
	return path
}

// Lacking skips a spec that needs something this machine does not have. In CI it fails instead.
func Lacking(reason string) {
	GinkgoHelper()
	Expect(os.Getenv("CI")).NotTo(Equal("true"), reason)
	Skip(reason)
}
