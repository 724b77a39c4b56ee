package physical

import (
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/logical"
)

// union stacks its inputs where they lie if it can. Otherwise it goes where most
// of the rows are: to the partitions if they hold many, or else to the reducer.
func (b *builder) union(n *logical.SetOperation) *step {
	inputs := make([]*step, len(n.Inputs))
	partitionedRows, pinned := 0.0, false
	for i, input := range n.Inputs {
		inputs[i] = b.exactly(input, input.Output())
		if inputs[i].spread.kind == partitioned {
			partitionedRows += inputs[i].rows
		}
		pinned = pinned || inputs[i].spread.pinned
	}
	place, ok := stacked(inputs)
	if !ok {
		for i, input := range inputs {
			if pinned || partitionedRows <= maxGatheredGroups {
				inputs[i] = b.gather(input)
			} else if input.spread.kind != partitioned {
				inputs[i] = input.repartition(input.columns[:min(1, len(input.columns))])
			}
		}
		place, _ = stacked(inputs)
	}
	return newStep(step{
		operator: &messages.Operator{Kind: &messages.Operator_Union_{Union: &messages.Operator_Union{}}},
		inputs:   inputs, columns: n.Columns, rows: b.estimator.Rows(n), spread: place,
		describe: func() string { return "Union" },
	})
}

// stacked returns the spread of a union, if it is right where its inputs lie.
func stacked(inputs []*step) (place spread, ok bool) {
	place, ok = inputs[0].spread, true
	for _, input := range inputs[1:] {
		if place.kind == partitioned && input.spread.kind == partitioned {
			place = spread{kind: partitioned, picks: eitherPicks(place.picks, input.spread.picks)}
			continue
		}
		// Like a full join on nothing, a union yields each row of both sides once.
		if place, ok = joined(logical.FullJoin, place, input.spread, equated{}); !ok {
			break
		}
	}
	return place, ok
}

func (b *builder) recursion(n *logical.Recursion) *step {
	seed, id := b.gather(b.exactly(n.Seed, n.Seed.Output())), b.newID()
	b.recursions[n.ID] = id
	round := b.gather(b.exactly(n.Step, n.Step.Output()))
	delete(b.recursions, n.ID)
	recursion := &messages.Operator_Recursion{Distinct: n.Distinct}
	return newStep(step{
		operator: &messages.Operator{Id: id, Kind: &messages.Operator_Recursion_{Recursion: recursion}},
		inputs:   []*step{seed, round}, columns: n.Columns, rows: b.estimator.Rows(n),
		spread:   spread{kind: reducer, pinned: !logical.Closed(n)},
		describe: func() string { return "Recursion" + when(n.Distinct, ", distinct") },
	})
}

func (b *builder) workTable(n *logical.WorkTable) *step {
	table := &messages.Operator_WorkTable{Recursion: b.recursions[n.ID]}
	return newStep(step{
		operator: &messages.Operator{Kind: &messages.Operator_WorkTable_{WorkTable: table}},
		columns:  n.Columns, rows: b.estimator.Rows(n), spread: spread{kind: reducer, pinned: true},
		describe: func() string { return "Rows of the last round" },
	})
}

// readShared receives the one broadcast of a shared tree.
func (b *builder) readShared(n *logical.Shared) *step {
	if b.shared[n.Source] == nil {
		root := n.Source.Root
		b.shared[n.Source] = &stage{root: b.exactly(root, root.Output()), delivery: messages.Stage_DELIVERY_BROADCAST}
	}
	return receive(b.shared[n.Source], n.Columns, spread{kind: everywhere})
}
