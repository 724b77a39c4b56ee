package web

import (
	"cmp"
	"fmt"
	"net/http"
	"runtime/pprof"
	"strconv"
	"time"
)

const maxProfileSeconds = 300

// serveProfile answers go tool pprof. Package net/http/pprof would too, but importing it also opens
// the profiles on the default mux of every program that embeds a node.
func serveProfile(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	switch profile := pprof.Lookup(name); {
	case name == "":
		fmt.Fprintln(w, "profile")
		for _, known := range pprof.Profiles() {
			fmt.Fprintln(w, known.Name())
		}
	case name == "profile":
		serveCPUProfile(w, r)
	case profile == nil:
		http.NotFound(w, r)
	default:
		debug, _ := strconv.Atoi(r.FormValue("debug"))
		_ = profile.WriteTo(w, debug) // The reader may have gone.
	}
}

func serveCPUProfile(w http.ResponseWriter, r *http.Request) {
	seconds, err := strconv.Atoi(cmp.Or(r.FormValue("seconds"), "30"))
	if err != nil || seconds < 1 || seconds > maxProfileSeconds {
		http.Error(w, fmt.Sprintf("seconds is a number from 1 to %d", maxProfileSeconds), http.StatusBadRequest)
		return
	}
	if err := pprof.StartCPUProfile(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer pprof.StopCPUProfile()
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
	case <-r.Context().Done():
	}
}
