package client

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// A transaction that only gets and puts needs no node of its own. It reads the latest rows straight
// from their partitions, keeps its puts, and sends both with the commit, which fails if a row that
// it read has changed. A transfer between two accounts thus takes three round trips.
const (
	mostKeptBytes = 1 << 20
	mostKeptReads = 256
	// mostRereads is how many reads are repeated to show that they fit together, before a snapshot is cheaper.
	mostRereads  = 8
	rereadRounds = 3
)

var errNeedsSession = errors.New("the transaction needs a snapshot on a node")

// keptWork is what a transaction has done by key, and not yet told a node.
type keptWork struct {
	reads, writes []keptRequest
	// written has the table and key of each row in writes.
	written map[writtenKey]bool
	bytes   int
	// locked lists the partitions where reads took locks.
	locked []uint32
}

type writtenKey struct {
	table uint32
	key   string
}

type keptRequest struct {
	table   *tableHandle
	request *messages.KeyRequest
	// For a read: each packed key, and the answer.
	keys  [][]byte
	reply *messages.TxReadReply
}

// runAlone serves a request without a node of the transaction's own, or fails with errNeedsSession.
func (tx *Tx) runAlone(ctx context.Context, table *tableHandle, request *messages.KeyRequest) (*messages.KeyReply, error) {
	kind := request.Operation
	reads := kind != messages.KeyRequest_PUT
	if tx.kept.bytes += len(request.Rows); tx.kept.bytes > mostKeptBytes || reads && (tx.session != nil || tx.options.needsSession) ||
		kind == messages.KeyRequest_COMPARE_AND_SWAP || kind == messages.KeyRequest_INSERT {
		return nil, errNeedsSession
	}
	kept := keptRequest{table: table, request: proto.CloneOf(request)}
	names, err := kept.findKeys()
	// Only a partition knows what a put makes of a row, or what a repeated key amounts to.
	if err != nil || reads && (slices.ContainsFunc(names, func(key writtenKey) bool { return tx.kept.written[key] }) || request.Writes() && len(names) > 1) {
		return nil, errNeedsSession
	}
	reply := &messages.KeyReply{Count: uint64(len(names))}
	if reads {
		if err := tx.read(ctx, &kept); err != nil {
			return nil, err
		}
		reply = kept.answer()
	}
	if request.Writes() && reply.Count > 0 {
		tx.kept.write(kept, names)
	}
	return reply, nil
}

// findKeys fills in the packed keys of the request's rows, and names them.
func (k *keptRequest) findKeys() (names []writtenKey, err error) {
	table := k.table.binding.Load().Table
	row := make(schema.Row, len(table.Columns))
	for rest := k.request.Rows; len(rest) > 0; {
		if rest, err = table.Unpack(rest, row, nil); err != nil {
			return nil, err
		}
		k.keys = append(k.keys, table.PackKey(nil, row))
		names = append(names, writtenKey{k.request.Table, string(table.AppendRowKey(nil, row))})
	}
	return names, nil
}

// answer is the reply that the partition will give, if the rows read are unchanged at the commit.
func (k *keptRequest) answer() *messages.KeyReply {
	reply := &messages.KeyReply{}
	for _, fingerprint := range k.reply.Fingerprints {
		kind, present := k.request.Operation, len(fingerprint) > 0
		if kind == messages.KeyRequest_GET_AND_PUT || present != (kind == messages.KeyRequest_PUT_IF_ABSENT) {
			reply.Count++
		}
		if kind == messages.KeyRequest_GET || kind == messages.KeyRequest_GET_AND_PUT {
			reply.Rows = k.reply.Rows
		}
	}
	return reply
}

func (k *keptWork) write(kept keptRequest, names []writtenKey) {
	if k.written == nil {
		k.written = map[writtenKey]bool{}
	}
	for _, name := range names {
		k.written[name] = true
	}
	k.writes = append(k.writes, kept)
}

func (k *keptWork) requests() (requests []*messages.KeyRequest) {
	for _, write := range k.writes {
		requests = append(requests, write.request)
	}
	return requests
}

func (k *keptWork) seen() (seen []*messages.Seen) {
	for _, read := range k.reads {
		for i, key := range read.keys {
			r := read.request
			seen = append(seen, &messages.Seen{Partition: r.Partition, Table: r.Table, TableVersion: r.TableVersion, Key: key, Fingerprint: read.reply.Fingerprints[i]})
		}
	}
	return seen
}

// read fetches the latest rows, provided that they and all read before were true at one moment.
func (tx *Tx) read(ctx context.Context, kept *keptRequest) (err error) {
	if i := slices.IndexFunc(tx.kept.reads, kept.repeats); i >= 0 {
		kept.reply = tx.kept.reads[i].reply
		return nil
	}
	if len(tx.kept.reads) >= mostKeptReads {
		return errNeedsSession
	}
	lock := tx.options.locking || tx.options.locksHotKeys && tx.grid.hot.has(kept, time.Now())
	if kept.reply, err = tx.fetch(ctx, kept, lock); err != nil {
		return err
	}
	reads := append(tx.kept.reads, *kept)
	fits := shareAVersion(reads)
	for round := 0; !fits; round++ {
		if round == rereadRounds || len(reads) > mostRereads {
			return errNeedsSession
		}
		if fits, err = tx.reread(ctx, reads, round > 0); err != nil {
			return err
		}
	}
	tx.kept.reads = reads
	return nil
}

func (k *keptRequest) repeats(earlier keptRequest) bool {
	return k.request.Table == earlier.request.Table && slices.EqualFunc(k.keys, earlier.keys, bytes.Equal)
}

func shareAVersion(reads []keptRequest) bool {
	since, until := uint64(0), uint64(math.MaxUint64)
	for _, read := range reads {
		since, until = max(since, read.reply.Since), min(until, read.reply.Until)
	}
	return since <= until || len(reads) == 1
}

// reread reports whether no row can have been written since it was last read: then all held when the
// last of them was. That needs no agreement between clocks. It fails if a row has changed.
func (tx *Tx) reread(ctx context.Context, reads []keptRequest, includingLast bool) (undisturbed bool, err error) {
	if !includingLast {
		reads = reads[:len(reads)-1]
	}
	undisturbed = true
	for i := range reads {
		again, err := tx.fetch(ctx, &reads[i], false)
		if err != nil {
			return false, err
		}
		if !slices.EqualFunc(again.Fingerprints, reads[i].reply.Fingerprints, bytes.Equal) {
			return false, schema.Errorf(ErrConflict, "another transaction has changed an entry of cache %s that this one read", reads[i].table.name)
		}
		undisturbed = undisturbed && again.Since <= reads[i].reply.Until
		reads[i].reply = again
	}
	return undisturbed, nil
}

// fetch asks the partition for the rows, through a failover if need be.
func (tx *Tx) fetch(ctx context.Context, kept *keptRequest, lock bool) (*messages.TxReadReply, error) {
	keys := kept.request
	request := &messages.TxRead{Partition: keys.Partition, Table: keys.Table, Keys: slices.Concat(kept.keys...)}
	if lock {
		request.LockFor, request.Holding = tx.named(), len(tx.kept.locked) > 0
		tx.kept.locked = append(tx.kept.locked, keys.Partition)
	}
	for retry := (retrier{}); ; {
		request.TableVersion = keys.TableVersion
		reply, err := askNear[*messages.TxReadReply](ctx, tx.grid, request.Partition, request, &request.Id)
		if err == nil && len(reply.Fingerprints) != len(kept.keys) {
			err = schema.Errorf(schema.CodeProtocol, "a partition answered for %d keys of %d", len(reply.Fingerprints), len(kept.keys))
		}
		if isStale(err) {
			if failure := kept.table.catchUp(ctx, keys); failure != nil {
				return nil, failure
			}
		}
		if !isPassing(err) || errors.Is(err, ErrConflict) {
			return reply, err
		}
		if err = retry.wait(ctx, tx.grid, err); err != nil {
			return nil, err
		}
	}
}

func errOtherGrid() error {
	return schema.Errorf(schema.CodeBadArgument, "the cache and the transaction belong to different clients")
}
