package transport_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
)

// echoNode answers each KeyRequest with its rows, from a client or from a peer.
type echoNode struct {
	*transport.Server
	system   *actor.ActorSystem
	cluster  string
	echo     *actor.PID
	joined   chan struct{}
	departed chan struct{} // gets a value for each closed session
}

func startNode(cluster, address string) *echoNode {
	GinkgoHelper()
	n := &echoNode{cluster: cluster, joined: make(chan struct{}), departed: make(chan struct{}, 1000)}
	close(n.joined)
	n.system = actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	var err error
	n.Server, err = transport.Listen(transport.ServerConfig{Listen: address, System: n.system, Logger: slog.New(slog.DiscardHandler)})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(n.Close)
	n.echo, err = n.system.Root.SpawnNamed(actor.PropsFromFunc(func(ctx actor.Context) {
		if request, ok := ctx.Message().(*messages.KeyRequest); ok {
			ctx.Respond(&messages.KeyReply{Id: request.Id, Rows: request.Rows})
		}
	}), "echo")
	Expect(err).NotTo(HaveOccurred())
	n.Serve(n, func(context.Context, string, string) (transport.SessionOpener, error) {
		return func(client *actor.PID) transport.Session { return echoSession{n, client} }, nil
	})
	return n
}

func (n *echoNode) Introduce() *messages.Introduction {
	return &messages.Introduction{ClusterId: n.cluster, Member: "member", Address: n.Address()}
}
func (n *echoNode) Meet(*messages.Introduction) {}
func (n *echoNode) AcceptRaft(conn net.Conn)    { _ = conn.Close() }
func (n *echoNode) Joined() <-chan struct{}     { return n.joined }

func (n *echoNode) ask(other *echoNode, patience time.Duration) (any, error) {
	return n.system.Root.RequestFuture(actor.NewPID(other.Address(), "echo"), &messages.KeyRequest{Id: 7}, patience).Result()
}

func (n *echoNode) linksDown() <-chan string {
	down := make(chan string, 1000)
	n.system.EventStream.Subscribe(func(event any) {
		if link, ok := event.(*messages.LinkDown); ok {
			down <- link.Address
		}
	})
	return down
}

type echoSession struct {
	node   *echoNode
	client *actor.PID
}

func (s echoSession) Receive(message proto.Message) {
	s.node.system.Root.RequestWithCustomSender(s.node.echo, message, s.client)
}
func (s echoSession) Close() { s.node.departed <- struct{}{} }

// recorded is the bytes that a real caller sends first, whatever answers it.
func recorded(dial func(address string)) []byte {
	GinkgoHelper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	go dial(listener.Addr().String())
	socket, err := listener.Accept()
	Expect(err).NotTo(HaveOccurred())
	defer socket.Close()
	hello := make([]byte, 4096)
	n, err := socket.Read(hello)
	Expect(err).NotTo(HaveOccurred())
	return hello[:n]
}

// answerTo sends bytes to a node, and returns all that it says until it hangs up.
func answerTo(n *echoNode, input []byte) string {
	GinkgoHelper()
	socket, err := net.Dial("tcp", n.Address())
	Expect(err).NotTo(HaveOccurred())
	defer socket.Close()
	_, _ = socket.Write(input)
	_ = socket.(*net.TCPConn).CloseWrite()
	answer, _ := io.ReadAll(socket)
	return string(answer)
}

var _ = Describe("The transport", func() {
	var node *echoNode
	BeforeEach(func() { node = startNode("one", "127.0.0.1:0") })

	Describe("for clients", func() {
		It("pipelines messages of any size, keeping each sender's order", func(ctx SpecContext) {
			const senders, each = 4, 200
			rows := func(id uint64) []byte { return bytes.Repeat([]byte{byte(id)}, []int{0, 100, 70_000}[id%50%3]) }
			replies := make(chan *messages.KeyReply, senders*each)
			conn, err := transport.Dial(ctx, node.Address(), transport.DialConfig{Receive: func(m proto.Message) { replies <- m.(*messages.KeyReply) }})
			Expect(err).NotTo(HaveOccurred())
			defer conn.Close()
			Expect(conn.Remote().ClusterId).To(Equal("one"))

			var sending sync.WaitGroup
			for sender := range uint64(senders) {
				sending.Go(func() {
					defer GinkgoRecover()
					for id := sender * each; id < (sender+1)*each; id++ {
						Expect(conn.Send(&messages.KeyRequest{Id: id, Rows: rows(id)})).To(Succeed())
					}
				})
			}
			sending.Wait()
			var received [senders]uint64
			for range senders * each {
				reply := <-replies
				Expect(reply.Id % each).To(Equal(received[reply.Id/each]))
				Expect(bytes.Equal(reply.Rows, rows(reply.Id))).To(BeTrue())
				received[reply.Id/each]++
			}
		}, SpecTimeout(time.Minute))

		It("tells each end when the other has gone", func(ctx SpecContext) {
			leaving, err := transport.Dial(ctx, node.Address(), transport.DialConfig{})
			Expect(err).NotTo(HaveOccurred())
			leaving.Close()
			Eventually(node.departed).Should(Receive())
			Expect(leaving.Send(&messages.MapRequest{})).To(MatchError(schema.CodeUnavailable))

			closed := make(chan error, 1)
			Expect(transport.Dial(ctx, node.Address(), transport.DialConfig{Closed: func(err error) { closed <- err }})).Error().NotTo(HaveOccurred())
			node.Close()
			Eventually(closed).Should(Receive(MatchError(schema.CodeUnavailable)))
		})

		It("refuses by name another cluster, no node, and a peer's message", func(ctx SpecContext) {
			Expect(transport.Dial(ctx, node.Address(), transport.DialConfig{ClusterID: "two"})).Error().To(MatchError(schema.CodeWrongCluster))
			Expect(transport.Ask[*messages.Outcome](ctx, node.Address(), transport.Login{}, &messages.Command{})).Error().To(MatchError(schema.CodeProtocol))
			node.Close()
			Expect(transport.Dial(ctx, node.Address(), transport.DialConfig{})).Error().To(MatchError(ContainSubstring("cannot reach a node at " + node.Address())))
		})
	})

	Describe("between nodes", func() {
		It("carries a request and its reply by PID, and again after the peer restarts", func() {
			peer, down := startNode("one", "127.0.0.1:0"), node.linksDown()
			Expect(node.ask(peer, time.Minute)).To(HaveField("Id", uint64(7)))

			peer.Close()
			Eventually(down).Should(Receive(Equal(peer.Address())))
			peer = startNode("one", peer.Address())
			Eventually(node.ask).WithArguments(peer, 200*time.Millisecond).Should(HaveField("Id", uint64(7)))
		})

		It("delivers nothing to another cluster, and reports the link down", func() {
			stranger, down := startNode("two", "127.0.0.1:0"), node.linksDown()
			Expect(node.ask(stranger, 100*time.Millisecond)).Error().To(MatchError(actor.ErrTimeout))
			Eventually(down).Should(Receive(Equal(stranger.Address())))
		})

		It("connects Raft only to the member that it wants", func(ctx SpecContext) {
			peer := startNode("one", "127.0.0.1:0")
			Expect(node.DialRaft(ctx, peer.Address(), "predecessor")).Error().To(MatchError(ContainSubstring("is now member")))
		})
	})

	Describe("given bad bytes", func() {
		var clientHello, peerHello []byte
		BeforeEach(func(ctx SpecContext) {
			clientHello = recorded(func(address string) { _, _ = transport.Dial(ctx, address, transport.DialConfig{}) })
			peerHello = recorded(func(address string) { node.system.Root.Send(actor.NewPID(address, "echo"), &messages.KeyRequest{}) })
		})

		It("names a protocol version that it does not speak", func() {
			const version = 8 + 4 + 4 + 1 // past the greeting, the length, the tag and the field's number
			clientHello[version] = 99
			Expect(answerTo(node, clientHello)).To(ContainSubstring("protocol version 1, not 99"))
		})

		It("ends that connection alone", func(ctx SpecContext) {
			random := rand.New(rand.NewPCG(1, 2))
			for round := range 300 {
				noise := make([]byte, random.IntN(200))
				for i := range noise {
					noise[i] = byte(random.Uint32())
				}
				input := bytes.Clone([][]byte{nil, clientHello, peerHello}[round%3])
				if round%2 == 0 {
					input = binary.LittleEndian.AppendUint32(input, uint32(len(noise)))
				}
				if round%5 == 0 && len(input) > 0 {
					input[random.IntN(len(input))] ^= byte(random.Uint32())
				}
				answerTo(node, append(input, noise...))
			}
			Expect(answerTo(node, []byte("GET / HTTP/1.1\r\nHost: troupe\r\n\r\n"))).To(BeEmpty())
			Expect(transport.Ask[*messages.KeyReply](ctx, node.Address(), transport.Login{}, &messages.KeyRequest{Id: 3})).To(HaveField("Id", uint64(3)))
		})
	})
})
