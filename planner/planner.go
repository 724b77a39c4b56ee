package planner

import (
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/internal/joinorder"
	"github.com/troupe-db/troupe/planner/internal/physical"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/rules"
	"github.com/troupe-db/troupe/schema"
)

type (
	// TableStatistics is what is known of a table's rows in the whole cluster.
	TableStatistics = estimate.Table
	// ColumnStatistics is what is known of a column's values.
	ColumnStatistics = estimate.Column
)

// Options are what planning depends on besides the query.
type Options struct {
	// Partitions is the cluster's number of partitions.
	Partitions int
	// Statistics describes a table. If it is nil, all tables count as small.
	Statistics func(*schema.Table) TableStatistics
	// Parameters, if known, sharpen the estimates. The plan is right for any others.
	Parameters []schema.Value
	// EnforceJoinOrder joins the tables in the order in which they are written.
	EnforceJoinOrder bool
	// DisabledRules names rules to leave out; see rules.Names.
	DisabledRules []string
}

// Result is a planned query. It never changes, so any number of executions may share it.
type Result struct {
	Plan     *messages.Plan
	physical *physical.Plan
}

// Plan plans a query, which it uses up: bind the statement again to plan it again.
func Plan(query *logical.Query, options Options) (*Result, error) {
	if err := rules.Apply(query, options.DisabledRules); err != nil {
		return nil, err
	}
	estimator := estimate.New(options.Statistics, options.Parameters)
	if !options.EnforceJoinOrder {
		for _, tree := range query.Trees() {
			tree.Root = joinorder.Choose(tree.Root, estimator)
			joinorder.ReduceAggregates(tree, estimator)
			joinorder.JoinTotals(tree, estimator)
		}
	}
	plan := physical.Build(query, estimator, physical.Options{Partitions: max(options.Partitions, 1), KeepJoinSides: options.EnforceJoinOrder})
	return &Result{Plan: plan.Message, physical: plan}, nil
}

// Explain describes the plan, in lines of text.
func (r *Result) Explain() []string { return r.physical.Explain() }

// ExplainAnalyze is Explain with what each operator did in one execution.
func (r *Result) ExplainAnalyze(profiles []*messages.OperatorProfile) []string {
	return r.physical.ExplainAnalyze(profiles)
}

// IndexUses gives, for each index that the plan reads, how many rows it found there in one execution.
func (r *Result) IndexUses(profiles []*messages.OperatorProfile) map[string]uint64 {
	return r.physical.IndexUses(profiles)
}
