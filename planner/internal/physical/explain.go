package physical

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/troupe-db/troupe/messages"
)

// Explain describes the plan in lines of text: each stage in the order in which
// they start, with each operator above its inputs, and then whether rows move.
func (p *Plan) Explain() []string {
	return p.explain(func(s *step) string {
		return "~" + humanize.Commaf(math.Round(s.rows)) + " row" + when(math.Round(s.rows) != 1, "s")
	})
}

// ExplainAnalyze is Explain with what each operator did in one execution.
func (p *Plan) ExplainAnalyze(profiles []*messages.OperatorProfile) []string {
	totals := map[uint32]profile{}
	for _, run := range profiles {
		totals[run.Operator] = totals[run.Operator].plus(run)
	}
	return p.explain(func(s *step) string { return totals[s.operator.Id].describe(s) })
}

func (p *Plan) explain(annotate func(*step) string) []string {
	var lines []string
	var visit func(s *step, depth int)
	visit = func(s *step, depth int) {
		lines = append(lines, strings.Repeat("  ", depth)+s.describe()+"  ["+annotate(s)+"]")
		for _, input := range s.inputs {
			visit(input, depth+1)
		}
	}
	var moving []*stage
	for _, s := range p.stages {
		lines = append(lines, fmt.Sprintf("Stage %d: %s%s", s.number, p.describeSite(s), p.describeDelivery(s)))
		visit(s.root, 1)
		if s.delivery != messages.Stage_DELIVERY_GATHER {
			moving = append(moving, s)
		}
	}
	if len(moving) == 0 {
		return append(lines, "No rows move between partitions")
	}
	return append(lines, "Rows move between partitions after "+list(moving, func(s *stage) string { return fmt.Sprint("stage ", s.number) }))
}

func (p *Plan) describeSite(s *stage) string {
	switch picks := s.root.spread.picks; {
	case len(picks) == 1:
		return "map on 1 partition, that of " + names(picks[0])
	case len(picks) > 1:
		return "map on at most " + count(min(len(picks), p.partitions), "partition")
	case s.site() == messages.Stage_SITE_ALL_PARTITIONS:
		return "map on all " + count(p.partitions, "partition")
	case s.site() == messages.Stage_SITE_ANY_PARTITION:
		return "map on 1 partition, whichever is near"
	default:
		return "reduce"
	}
}

func (p *Plan) describeDelivery(s *stage) string {
	switch s.delivery {
	case messages.Stage_DELIVERY_BROADCAST:
		return ", then broadcast"
	case messages.Stage_DELIVERY_REPARTITION:
		return ", then repartition" + clause(" by ", names(s.partitionBy))
	default:
		return when(s.number < len(p.stages), ", then gather")
	}
}

// profile is the sum of an operator's runs.
type profile struct {
	rows, scanned, memory, spilled, moved uint64
	time                                  time.Duration
}

func (p profile) plus(run *messages.OperatorProfile) profile {
	return profile{
		rows: p.rows + run.Rows, scanned: p.scanned + run.ScannedRows, time: p.time + time.Duration(run.Nanoseconds),
		memory: max(p.memory, run.MemoryBytes), spilled: p.spilled + run.SpilledBytes, moved: p.moved + run.MovedBytes,
	}
}

func (p profile) describe(s *step) string {
	return fmt.Sprintf("rows=%d estimated=%.0f time=%v memory=%s", p.rows, s.rows, p.time.Round(time.Microsecond), humanize.IBytes(p.memory)) +
		when(p.scanned > 0, fmt.Sprint(" scanned=", p.scanned)) +
		when(p.spilled > 0, " spilled="+humanize.IBytes(p.spilled)) +
		when(s.source != nil, " moved="+humanize.IBytes(p.moved))
}
