package harness

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Servers keep their ports across restarts, so these lie below those that the system hands to
// outgoing connections.
const firstPort, portCount = 10_000, 22_000

// Ports are given out in turn, so that none goes to a second server while the first is down.
// The random start keeps suites apart that run at once.
var (
	portOffset = rand.N(portCount)
	portsGiven atomic.Int64
)

func freePort() int {
	GinkgoHelper()
	for range portCount {
		port := firstPort + (portOffset+int(portsGiven.Add(1)))%portCount
		if listener, err := net.Listen("tcp", loopback(port)); err == nil {
			Expect(listener.Close()).To(Succeed())
			return port
		}
	}
	Fail("no free port")
	return 0
}

func freeAddress() string { return loopback(freePort()) }

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }
