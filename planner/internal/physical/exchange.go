package physical

import (
	"fmt"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// stage is a tree of steps that runs in one place, and where its rows go.
type stage struct {
	root        *step
	delivery    messages.Stage_Delivery
	partitionBy []*expr.Column
	// number counts from one, and is given when the plan is assembled.
	number int
}

// receive starts a new stage with the rows of a finished one.
func receive(source *stage, columns []*expr.Column, to spread) *step {
	return newStep(step{
		operator: &messages.Operator{Kind: &messages.Operator_Receive_{Receive: &messages.Operator_Receive{}}},
		columns:  columns, rows: source.root.rows, spread: to, source: source,
		describe: func() string { return fmt.Sprintf("Receive from stage %d", source.number) },
	})
}

func (s *step) broadcast() *step {
	return receive(&stage{root: s, delivery: messages.Stage_DELIVERY_BROADCAST}, s.columns, spread{kind: everywhere})
}

// repartition moves each row to the partition that some of its columns pick.
func (s *step) repartition(by []*expr.Column) *step {
	to := spread{kind: partitioned}
	for _, column := range by {
		to.keys = append(to.keys, logical.SetOf(column))
	}
	return receive(&stage{root: s, delivery: messages.Stage_DELIVERY_REPARTITION, partitionBy: by}, s.columns, to)
}

// gather brings a step's rows to the reducer.
func (b *builder) gather(s *step) *step {
	if place, ok := s.spread.once(); ok && place.kind == reducer {
		return s.at(place)
	}
	if len(b.recursions) > 0 {
		// Each round reads the rows again, so they are stored rather than streamed.
		return s.broadcast().at(spread{kind: reducer})
	}
	return receive(&stage{root: s}, s.columns, spread{kind: reducer})
}

// whole brings a step's rows to one place, unless they are in one already.
func (b *builder) whole(s *step) *step {
	if place, ok := s.spread.once(); ok {
		return s.at(place)
	}
	return b.gather(s)
}

// together brings the rows that agree on some columns to one place.
func (b *builder) together(s *step, columns []*expr.Column) *step {
	_, isWhole := s.spread.once()
	switch {
	case s.spread.keepsTogether(columns):
		return s
	case isWhole || len(columns) == 0 || s.rows <= maxGatheredGroups:
		return b.whole(s)
	default:
		return s.repartition(columns)
	}
}

// at returns the same step under another description of where its rows lie.
func (s *step) at(place spread) *step {
	moved := *s
	moved.spread, moved.table = place, nil
	return &moved
}

// site says where a stage runs.
func (s *stage) site() messages.Stage_Site {
	place, runsOnce := s.root.spread.once()
	switch {
	case place.picks != nil:
		return messages.Stage_SITE_PICKED_PARTITIONS
	case !runsOnce:
		return messages.Stage_SITE_ALL_PARTITIONS
	case place.kind == onePartition:
		return messages.Stage_SITE_ANY_PARTITION
	default:
		return messages.Stage_SITE_REDUCER
	}
}

func (s *stage) encode() *messages.Stage {
	encoded := &messages.Stage{
		Root: s.root.operator, Site: s.site(), Delivery: s.delivery, PartitionBy: s.root.columns.positions(s.partitionBy),
	}
	for _, pick := range s.root.spread.picks {
		encoded.Picks = append(encoded.Picks, &messages.Pick{Values: noColumns.encodeAll(pick)})
	}
	return encoded
}
