package client

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// start runs a statement on any node, and again elsewhere if that is sure to be harmless.
func (g *Grid) start(ctx context.Context, request *messages.QueryRequest) (*Rows, error) {
	for retry := (retrier{}); ; {
		var rows *Rows
		l, err := g.linkFor(ctx, request)
		if err == nil {
			rows, err = startOn(ctx, l, request)
		}
		switch code := schema.CodeOf(err); {
		case err == nil:
			g.hints.learn(request, rows.routing)
			return rows, nil
		case request.Command != nil && isStale(err):
			return nil, err
		case !code.Retryable() && (code != ErrNodeLost || !onlyReads(request)):
			return nil, err
		}
		if err = retry.wait(ctx, g, err); err != nil {
			return nil, err
		}
	}
}

// startOn sends a statement on one link and waits for its first page.
func startOn(ctx context.Context, l *link, request *messages.QueryRequest) (*Rows, error) {
	if err := ctx.Err(); err != nil {
		return nil, schema.AsError(err)
	}
	rows := newRows(ctx, l.begin())
	request.Id = rows.call.id
	if err := rows.call.send(request); err != nil {
		rows.end(err)
		return nil, err
	}
	page, err := await[*messages.Page](ctx, rows.call)
	if err != nil {
		rows.abandon(err)
		if !onlyReads(request) {
			err = outcomeUnknown(err)
		}
		return nil, err
	}
	if rows.accept(page); rows.err != nil {
		return nil, rows.err
	}
	return rows, nil
}

var (
	beginsAsQuery = regexp.MustCompile(`(?is)^(?:[\s(]|--[^\n]*\n|/\*.*?\*/)*(?:SELECT|VALUES|WITH|EXPLAIN|SHOW)\b`)
	mentionsWrite = regexp.MustCompile(`(?i)\b(?:INSERT\s+INTO|MERGE\s+INTO|DELETE|UPDATE)\b`)
)

// onlyReads errs on the side of false. It is asked only after a node is lost, and the client has no parser.
func onlyReads(request *messages.QueryRequest) bool {
	if command := request.Command; command != nil {
		return command.Action != messages.TableCommand_CLEAR && command.Action != messages.TableCommand_DESTROY && command.Action != messages.TableCommand_CALL
	}
	return request.Oql || beginsAsQuery.MatchString(request.Text) && !mentionsWrite.MatchString(request.Text)
}

// linkFor picks the node that has a point query's partition, if the statement is known to be one.
// It avoids a node that is leaving: that would pass statements on until it closed, and cut the last ones off.
func (g *Grid) linkFor(ctx context.Context, request *messages.QueryRequest) (*link, error) {
	if request.Within != nil {
		return g.linkWithin(ctx, request.Within)
	}
	if r := g.routes.Load(); len(r.active) > 1 {
		hash, ok := g.hints.affinityHash(request)
		if partition := schema.PartitionOfHash(hash, r.partitions()); ok && slices.Contains(r.active, r.primaries[partition]) {
			l, _, err := g.linkTo(ctx, partition)
			return l, err
		}
	}
	return g.anyLink(ctx)
}

// routingHints remembers, for statements that touch one partition, which parameters pick it.
// A wrong hint costs a hop and changes no answer.
type routingHints struct {
	byText sync.Map
	count  atomic.Int32
}

func (h *routingHints) learn(request *messages.QueryRequest, parameters []uint32) {
	const mostHints, longestText = 4096, 4096
	if len(parameters) == 0 || len(request.Text) > longestText {
		return
	}
	if _, known := h.byText.Load(request.Text); known {
		return
	}
	if h.count.Add(1)%mostHints == 0 {
		h.byText.Clear()
	}
	h.byText.Store(request.Text, parameters)
}

func (h *routingHints) affinityHash(request *messages.QueryRequest) (hash uint64, ok bool) {
	hint, known := h.byText.Load(request.Text)
	if !known {
		return 0, false
	}
	values, _ := schema.ReadValues(make([]schema.Value, 0, 8), request.Parameters) // they are our own
	for _, parameter := range hint.([]uint32) {
		if int(parameter) >= len(values) {
			return 0, false
		}
		hash = schema.CombineHashes(hash, values[parameter].Hash())
	}
	return hash, true
}
