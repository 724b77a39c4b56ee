package catalog

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe-db/troupe/actors/internal/ask"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	// askAgainAfter bounds the wait for an answer that a dead primary will never give.
	askAgainAfter = time.Second
	// refusalDelay is the pause after a refusal by a partition that is changing hands.
	refusalDelay = 5 * time.Millisecond
)

// awaitPartitions waits until every partition has applied this node's catalog. It fails if
// one of the given builds does.
func (s *Service) awaitPartitions(ctx context.Context, started builds) error {
	version := s.config.Placement.Catalog().Version
	group, ctx := errgroup.WithContext(ctx)
	for partition := range s.config.Placement.Map().Partitions {
		group.Go(func() error { return s.awaitPartition(ctx, partition, version, started) })
	}
	return group.Wait()
}

func (s *Service) awaitPartition(ctx context.Context, partition int, version uint64, started builds) error {
	question := &messages.AwaitSchema{Partition: uint32(partition), Version: version, Builds: len(started) > 0}
	for {
		if s.config.Placement.Map().Partitions[partition].Lost() {
			if len(started) > 0 {
				return schema.Errorf(schema.CodePartitionLost, "cannot build an index while partition %d is lost", partition)
			}
			return nil // It applies the catalog before it serves again.
		}
		if answer := s.ask(ctx, question); answer != nil {
			failed := build{schema.TableID(answer.FailedTable), schema.IndexID(answer.FailedIndex)}
			if answer.Error == nil || slices.Contains(started, failed) {
				return answer.Error.Err()
			}
			// Another statement's failed build is soon dropped, and a refusal passes too.
		}
		select {
		case <-time.After(refusalDelay):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// ask returns a primary's answer, or nil if it gives none.
func (s *Service) ask(ctx context.Context, question *messages.AwaitSchema) *messages.SchemaApplied {
	primary := s.config.Primary(int(question.Partition))
	if primary == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, askAgainAfter)
	defer cancel()
	answer, _ := ask.For[*messages.SchemaApplied](ctx, s.config.System, primary, question)
	return answer
}
