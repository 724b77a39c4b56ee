package main

import (
	"context"
	"strconv"
	"time"

	"github.com/redis/rueidis"

	"github.com/troupe-db/troupe/cmd/bench/internal/data"
	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
	"github.com/troupe-db/troupe/cmd/bench/internal/process"
)

// redisSystem shares one pipelined connection among its callers, as Troupe's client does.
type redisSystem struct {
	client rueidis.Client
	data   data.Set
}

func startRedis(ctx context.Context, at *site) (system, error) {
	program, err := findProgram("redis-server")
	if err != nil {
		return nil, err
	}
	ports, err := process.FreePorts(1)
	if err != nil {
		return nil, err
	}
	args := []string{"--bind", "127.0.0.1", "--port", ports[0], "--save", ""}
	if at.durable {
		args = append(args, "--appendonly", "yes", "--appendfsync", "always")
	}
	server, err := at.processes.Start(ctx, at.dir, program, args...)
	if err != nil {
		return nil, err
	}
	if _, err := server.ReceiveUntil("Ready to accept"); err != nil {
		return nil, err
	}
	client, err := rueidis.NewClient(rueidis.ClientOption{
		InitAddress: []string{"127.0.0.1:" + ports[0]}, DisableCache: true, PipelineMultiplex: -1,
	})
	if err != nil {
		return nil, err
	}
	return &redisSystem{client: client, data: at.data}, nil
}

func (r *redisSystem) close() { r.client.Close() }

func (r *redisSystem) round(ctx context.Context, op operation, callers int, duration time.Duration) (measure.Sample, error) {
	call, ok := map[string]measure.Call{"load-values": r.load, "get": r.get, "put": r.put}[op.name]
	if !ok {
		return measure.Sample{}, errNoOperation(op)
	}
	// The client is fastest with a context that cannot end. An interrupt still ends the round, by killing the server.
	return measure.Round(context.WithoutCancel(ctx), callers, duration, call)
}

func (r *redisSystem) set(key int) rueidis.Completed {
	return r.client.B().Set().Key(strconv.Itoa(key)).Value(rueidis.BinaryString(r.data.Value(key))).Build()
}

func (r *redisSystem) load(ctx context.Context, _ measure.Caller) error {
	const batch = 1000
	for first := 0; first < r.data.Size; first += batch {
		var commands rueidis.Commands
		for key := first; key < min(first+batch, r.data.Size); key++ {
			commands = append(commands, r.set(key))
		}
		for _, reply := range r.client.DoMulti(ctx, commands...) {
			if err := reply.Error(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *redisSystem) get(ctx context.Context, caller measure.Caller) error {
	key := caller.IntN(r.data.Size)
	value, err := r.client.Do(ctx, r.client.B().Get().Key(strconv.Itoa(key)).Build()).AsBytes()
	return check(r.data.IsValue(key, value), err)
}

func (r *redisSystem) put(ctx context.Context, caller measure.Caller) error {
	return r.client.Do(ctx, r.set(caller.IntN(r.data.Size))).Error()
}
