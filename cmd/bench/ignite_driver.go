package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
	"github.com/troupe-db/troupe/cmd/bench/internal/process"
)

// igniteSystem speaks the protocol that Driver.java describes. One round and one query may be under way together.
type igniteSystem struct {
	servers process.Group
	driver  *process.Process
	replies map[string]chan []string
	// failure is set before the channels are closed.
	failure error
}

func newIgniteSystem(servers process.Group, driver *process.Process) *igniteSystem {
	s := &igniteSystem{servers: servers, driver: driver, replies: map[string]chan []string{}}
	for _, kind := range []string{"round", "query", "compiling"} {
		s.replies[kind] = make(chan []string, 1)
	}
	go s.receive()
	return s
}

func (s *igniteSystem) receive() {
	for s.failure == nil {
		var line string
		line, s.failure = s.driver.Receive()
		if fields := strings.Split(line, "\t"); s.replies[fields[0]] != nil { // Ignite prints lines of its own too.
			s.replies[fields[0]] <- fields[1:]
		}
	}
	for _, replies := range s.replies {
		close(replies)
	}
}

func (s *igniteSystem) close() {}

func (s *igniteSystem) ask(kind string, args ...any) ([]string, error) {
	request := kind
	for _, arg := range args {
		request += fmt.Sprint("\t", arg)
	}
	if err := s.driver.Send(request); err != nil {
		return nil, err
	}
	if reply, ok := <-s.replies[kind]; ok {
		return reply, nil
	}
	return nil, s.failure
}

// compiling adds up the time that the JVMs' compilers have spent.
func (s *igniteSystem) compiling() (total time.Duration, err error) {
	replies, err := s.ask("compiling")
	if err != nil {
		return 0, err
	}
	for _, server := range s.servers {
		if err := server.Send("compiling"); err != nil {
			return 0, err
		}
		lines, err := server.ReceiveUntil("ready")
		if err != nil {
			return 0, err
		}
		replies = append(replies, lines[len(lines)-1])
	}
	for _, millis := range replies {
		spent, err := time.ParseDuration(millis + "ms")
		if err != nil {
			return 0, err
		}
		total += spent
	}
	return total, nil
}

func (s *igniteSystem) round(_ context.Context, op operation, callers int, duration time.Duration) (sample measure.Sample, err error) {
	reply, err := s.ask("round", op.name, callers, duration.Nanoseconds(), op.sql)
	if err == nil {
		_, err = fmt.Sscan(strings.Join(reply, " "), &sample.Calls, &sample.Elapsed, &sample.P99)
	}
	return sample, err
}

func (s *igniteSystem) query(_ context.Context, sql string, args ...any) (rows []string, elapsed time.Duration, err error) {
	reply, err := s.ask("query", append([]any{sql}, args...)...)
	if err != nil {
		return nil, 0, err
	}
	_, err = fmt.Sscan(reply[0], &elapsed)
	return reply[1:], elapsed, err
}
