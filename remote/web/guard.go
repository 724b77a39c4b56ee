package web

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/schema"
)

// contentPolicy lets the console load only its own files, and lets no other page frame it.
const contentPolicy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard refuses other sites and strangers, and puts the caller in the request's context.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case !s.isOwnHost(r.Host):
			http.Error(w, "this node does not go by that host name", http.StatusForbidden)
		case isFromAnotherSite(r):
			http.Error(w, "another site may not use this node", http.StatusForbidden)
		case !s.hasJoined():
			http.Error(w, s.whyNotReady(), http.StatusServiceUnavailable)
		default:
			s.logIn(w, r, next)
		}
	})
}

func (s *Server) logIn(w http.ResponseWriter, r *http.Request, next http.Handler) {
	user, password, _ := r.BasicAuth()
	switch caller, err := s.config.Node.LogIn(r.Context(), user, password); {
	case errors.Is(err, schema.CodeBadLogin):
		w.Header().Set("WWW-Authenticate", `Basic realm="Troupe", charset="UTF-8"`)
		http.Error(w, err.Error(), http.StatusUnauthorized)
	case err != nil:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	default:
		next.ServeHTTP(w, r.WithContext(access.With(r.Context(), caller)))
	}
}

// isOwnHost defeats a site that points its own name at this machine. A node goes by the names of
// loopback, and by those in its certificate.
func (s *Server) isOwnHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() {
		return true
	}
	if s.config.TLS == nil {
		return false
	}
	certificate, err := s.config.TLS.GetCertificate(nil)
	return err == nil && certificate.Leaf.VerifyHostname(host) == nil
}

// isFromAnotherSite reads what a browser says of a request's source. Other sites may only link to the front page.
func isFromAnotherSite(r *http.Request) bool {
	scheme := "http://"
	if r.TLS != nil {
		scheme = "https://"
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != scheme+r.Host {
		return true
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.URL.Path != "/"
}

func requiring(right schema.Right, schemaName string, next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := access.From(r.Context()).Require(right, schemaName); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		next(w, r)
	})
}
