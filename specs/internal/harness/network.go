package harness

import (
	"bytes"
	"context"
	"net"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// A network is the proxies between the nodes of a cluster.
type network struct {
	lifetime context.Context
	end      context.CancelFunc

	mutex    sync.Mutex
	healed   sync.Cond
	isolated map[string]bool // by the address of every proxy
	hidden   map[string]bool // the proxies that hang up on clients
}

func newNetwork() *network {
	w := &network{isolated: map[string]bool{}, hidden: map[string]bool{}}
	w.healed.L = &w.mutex
	w.lifetime, w.end = context.WithCancel(context.Background())
	return w
}

// proxy returns an address whose connections are passed on to target.
func (w *network) proxy(target string) string {
	GinkgoHelper()
	address := freeAddress()
	listener, err := net.Listen("tcp", address)
	Expect(err).NotTo(HaveOccurred())
	context.AfterFunc(w.lifetime, func() { _ = listener.Close() })
	w.isolate(address, false)
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go w.connect(caller, address, target)
		}
	}()
	return address
}

// connect joins a caller to the node behind the proxy at address.
func (w *network) connect(caller net.Conn, address, target string) {
	defer caller.Close()
	hello := make([]byte, 4096)
	n, err := caller.Read(hello)
	if err != nil {
		return
	}
	awaitPassage := w.passage(hello[:n], address)
	if awaitPassage == nil {
		return
	}
	awaitPassage()
	callee, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer callee.Close()
	if _, err := callee.Write(hello[:n]); err != nil {
		return
	}
	ended := make(chan struct{}, 2)
	go pass(caller, callee, awaitPassage, ended)
	go pass(callee, caller, awaitPassage, ended)
	<-ended
}

// passage returns a function that blocks while either end of a connection is isolated, or nil
// for a client that is refused. A node names its own address in its hello; a client names none.
func (w *network) passage(hello []byte, callee string) (await func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for caller := range w.isolated {
		if bytes.Contains(hello, []byte(caller)) {
			return func() {
				w.mutex.Lock()
				defer w.mutex.Unlock()
				for w.isolated[caller] || w.isolated[callee] {
					w.healed.Wait()
				}
			}
		}
	}
	if w.hidden[callee] {
		return nil
	}
	return func() {}
}

func pass(from, to net.Conn, awaitPassage func(), ended chan<- struct{}) {
	buffer := make([]byte, 64<<10)
	for err := error(nil); err == nil; {
		var n int
		n, err = from.Read(buffer)
		awaitPassage()
		if err == nil {
			_, err = to.Write(buffer[:n])
		}
	}
	ended <- struct{}{}
}

func (w *network) isolate(address string, isolated bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.isolated[address] = isolated
	w.healed.Broadcast()
}

func (w *network) hide(address string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.hidden[address] = true
}

func (w *network) isIsolated(address string) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.isolated[address]
}

func (w *network) close() {
	w.end()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	clear(w.isolated)
	w.healed.Broadcast()
}
