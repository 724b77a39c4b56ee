package fragment

import (
	"math/rand/v2"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// A plan, with its operators compiled, takes about this much memory, and this much more for each byte of its encoding.
const (
	leastPlanBytes = 8 << 10
	planInflation  = 32
)

// Plan is a plan made ready to run many times. It is safe for concurrent use.
type Plan struct {
	Stages []*Stage
	// Needs is what the stages read, taken together.
	Needs
	// Write is nil for a plan that only reads, and so is Target, its table.
	Write  *messages.Write
	Target *schema.Table
	// Tables lists the tables that are read or written.
	Tables []schema.TableID
	// Partitions is the number of partitions that the plan was made for.
	Partitions int
	// Bytes is about the memory that it takes to keep the plan.
	Bytes int

	shared func() *messages.SharedPlan
}

// Stage is one stage of a Plan.
type Stage struct {
	*messages.Stage
	Needs
	// Inputs lists the stages whose rows it receives.
	Inputs []int

	program func() (*exec.Program, error)
	// batches holds empty batches of the stage's output.
	batches sync.Pool
}

func (s *Stage) sought(env *expr.Env) (*store.Sought, error) {
	program, err := s.program()
	if err != nil {
		return nil, err
	}
	return program.Sought(env)
}

// Needs lists what must be read.
type Needs struct {
	Partitioned, Replicated []schema.TableID
	SystemViews             []string
}

// ReadsTables reports whether any stored table is read.
func (n *Needs) ReadsTables() bool { return len(n.Partitioned)+len(n.Replicated) > 0 }

// NewPlan prepares a plan that was made for the catalog. Its stages are compiled when they first run.
func NewPlan(plan *messages.Plan, write *messages.Write, catalog *schema.Catalog, partitions int) *Plan {
	p := &Plan{Write: write, Target: catalog.Table(schema.TableID(write.GetTable())), Partitions: partitions}
	p.Bytes = leastPlanBytes + planInflation*proto.Size(plan)
	for number, spec := range plan.GetStages() {
		stage := &Stage{Stage: spec}
		stage.program = sync.OnceValues(func() (*exec.Program, error) { return exec.Compile(plan, number, catalog) })
		walk(spec.GetRoot(), func(operator *messages.Operator) {
			if receive := operator.GetReceive(); receive != nil {
				stage.Inputs = including(stage.Inputs, int(receive.GetStage()))
			}
			for _, scan := range []*messages.Operator_Scan{operator.GetScan(), operator.GetLookupJoin().GetScan()} {
				stage.add(scan, catalog)
				p.add(scan, catalog)
			}
		})
		p.Stages = append(p.Stages, stage)
	}
	if p.Tables = slices.Concat(p.Partitioned, p.Replicated); p.Target != nil {
		p.Tables = including(p.Tables, p.Target.ID)
	}
	p.shared = sync.OnceValue(func() *messages.SharedPlan { return p.share(plan, catalog) })
	return p
}

func (p *Plan) share(plan *messages.Plan, catalog *schema.Catalog) *messages.SharedPlan {
	// A plan that cannot be encoded arrives empty, and is refused as malformed.
	encoded, _ := proto.Marshal(plan)
	tables := &schema.Edit{Version: catalog.Version}
	for _, id := range p.Tables {
		tables.Tables = append(tables.Tables, catalog.Table(id))
	}
	return &messages.SharedPlan{
		Id: rand.Uint64(), Plan: encoded, Catalog: tables.Encode(), Partitions: uint32(p.Partitions), Write: p.Write,
	}
}

func decodePlan(shared *messages.SharedPlan) (*Plan, error) {
	plan := &messages.Plan{}
	err := proto.Unmarshal(shared.GetPlan(), plan)
	if err != nil || len(plan.Stages) == 0 || shared.Partitions == 0 || shared.Partitions > schema.MaxPartitions {
		return nil, schema.Errorf(schema.CodeProtocol, "malformed plan")
	}
	catalog, err := schema.DecodeCatalog(shared.Catalog)
	if err != nil {
		return nil, err
	}
	return NewPlan(plan, shared.Write, catalog, int(shared.Partitions)), nil
}

func (n *Needs) add(scan *messages.Operator_Scan, catalog *schema.Catalog) {
	switch table := catalog.Table(schema.TableID(scan.GetTable())); {
	case scan.GetSystemView() != "":
		n.SystemViews = including(n.SystemViews, scan.SystemView)
	case table == nil:
	case table.Replicated:
		n.Replicated = including(n.Replicated, table.ID)
	default:
		n.Partitioned = including(n.Partitioned, table.ID)
	}
}

func walk(operator *messages.Operator, visit func(*messages.Operator)) {
	visit(operator)
	for _, input := range operator.GetInputs() {
		walk(input, visit)
	}
}

func including[T comparable](set []T, item T) []T {
	if slices.Contains(set, item) {
		return set
	}
	return append(set, item)
}
