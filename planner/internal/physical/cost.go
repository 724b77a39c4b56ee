package physical

// Costs are rough nanoseconds of processor time. Only their ratios matter.
const (
	scanCost      = 1.5 // one row of a full scan
	keySeekCost   = 250 // finding a primary key
	indexSeekCost = 900 // descending an index
	fetchCost     = 60  // one row found by a seek, which is likely a cache miss
	itemCost      = 15  // one item of an index, walked to learn which rows a search must fetch
	formulaCost   = 150 // one row's value of an expression that is worth an index
	buildCost     = 25  // one row put in a hash table
	probeCost     = 4   // one row looked up in it, most of which a join filter drops early
	sortCost      = 5   // one row offered to a top-N

	repartitionCost = 40 // one row hashed, sent and stored
	gatherCost      = 60 // one row sent, and then worked on by a single core
	broadcastCost   = 25 // one row sent to one node and stored

	// stageCost is starting a stage on many partitions. A stage whose output is
	// stored costs twice that, since the next must wait for its end.
	stageCost = 100_000

	// typicalNodes stands in for the size of the cluster, so that a plan stays
	// good while nodes come and go.
	typicalNodes = 3
	// typicalCores is those of all the nodes together.
	typicalCores = 8

	// smallRows is a number of rows so small that any way to handle them is fast.
	smallRows = 1000
	// maxGatheredGroups is the most groups that the reducer merges by itself.
	maxGatheredGroups = 20_000
)

// runs is how many times a stage with a spread runs.
func (b *builder) runs(s spread) float64 {
	switch {
	case s.kind != partitioned:
		return 1
	case s.picks != nil:
		return float64(min(len(s.picks), b.options.Partitions))
	default:
		return float64(b.options.Partitions)
	}
}

// senders is how many times a stage may send the same partial group, since the runs on one core share theirs.
func (b *builder) senders(s spread) float64 { return min(b.runs(s), typicalCores) }
