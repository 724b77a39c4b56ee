package web

import (
	"crypto/tls"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/net/netutil"

	"github.com/troupe-db/troupe/actors"
	"github.com/troupe-db/troupe/schema"
)

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = time.Minute
	maxHeaderBytes = 32 << 10
	maxConnections = 1024
)

//go:embed static
var static embed.FS

// Config is what a server needs of its node.
type Config struct {
	System *actor.ActorSystem
	Logger *slog.Logger
	Node   *actors.Node
	// TLS is required of every caller, if it is set.
	TLS *tls.Config
}

// Server is a node's HTTP port.
type Server struct {
	config Config
	url    string
	http   *http.Server
}

// Serve starts to serve the listener, which Close will close.
func Serve(listener net.Listener, config Config) *Server {
	s := &Server{config: config, url: "http://" + listener.Addr().String()}
	listener = netutil.LimitListener(listener, maxConnections)
	if config.TLS != nil {
		s.url, listener = "https://"+listener.Addr().String(), tls.NewListener(listener, config.TLS)
	}
	s.http = &http.Server{
		Handler: s.routes(), ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(config.Logger.Handler(), slog.LevelDebug), // Any stranger can cause these.
	}
	go func() { _ = s.http.Serve(listener) }() // It returns when it is closed.
	return s
}

// URL is the address of the console.
func (s *Server) URL() string { return s.url }

// Close ends every connection, and with them their statements.
func (s *Server) Close() { _ = s.http.Close() }

func (s *Server) routes() http.Handler {
	files, _ := fs.Sub(static, "static") // It fails only for a malformed name.
	guarded := http.NewServeMux()
	guarded.Handle("GET /", http.FileServerFS(files))
	guarded.HandleFunc("POST /api/query", s.serveQuery)
	guarded.Handle("GET /metrics", requiring(schema.ReadRight, schema.SystemSchema, s.serveMetrics))
	guarded.Handle("GET /debug/pprof/{name...}", requiring(schema.AdminRight, schema.AllSchemas, serveProfile))

	all := http.NewServeMux()
	all.HandleFunc("GET /livez", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	all.HandleFunc("GET /readyz", s.serveReadiness)
	all.Handle("/", s.guard(guarded))
	return all
}

func (s *Server) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	if reason := s.whyNotReady(); reason != "" {
		http.Error(w, reason, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

func (s *Server) hasJoined() bool {
	select {
	case <-s.config.Node.Placement.Joined():
		return true
	default:
		return false
	}
}

func (s *Server) whyNotReady() string {
	placement := s.config.Node.Placement
	switch _, leased := placement.Lease(); {
	case !s.hasJoined():
		return "the node has not joined its cluster yet"
	case !leased:
		return "the node reaches no majority of its cluster"
	case !placement.Map().Member(placement.Self()).IsActive():
		return "the node is leaving its cluster"
	}
	return ""
}
