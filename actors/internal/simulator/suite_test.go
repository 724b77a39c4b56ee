package simulator

import (
	"flag"
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var onlySeed = flag.Uint64("seed", 0, "replay this seed alone, with a trace")

func TestSimulator(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "simulator")
}

// forSeeds runs a scenario in a new world for each seed from first to last.
func forSeeds(first, last uint64, scenario func(*world) error) {
	GinkgoHelper()
	if *onlySeed != 0 {
		first, last = *onlySeed, *onlySeed
	}
	for seed := first; seed <= last; seed++ {
		runSeed(seed, scenario)
	}
}

func runSeed(seed uint64, scenario func(*world) error) {
	GinkgoHelper()
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(GinkgoWriter, "replay with -seed %d\n", seed)
			panic(cause)
		}
	}()
	Expect(scenario(newWorld(seed))).To(Succeed(), "seed %d", seed)
}
