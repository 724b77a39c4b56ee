package specs_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/specs/internal/harness"
)

func TestTroupe(t *testing.T) {
	RegisterFailHandler(Fail)
	// Patience costs nothing when a spec passes, and a busy machine needs it.
	SetDefaultEventuallyTimeout(harness.Patience)
	SetDefaultEventuallyPollingInterval(10 * time.Millisecond)
	RunSpecs(t, "Troupe")
}

var _ = BeforeSuite(harness.BuildBinary)
