package catalog_test

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/catalog"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

func TestCatalog(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Catalog")
}

// cluster stands in for placement and for one partition, whose answer to a build the spec sets.
type cluster struct {
	mutex   sync.Mutex
	catalog *schema.Catalog
	primary string
	built   atomic.Pointer[messages.SchemaApplied] // nil while the build goes on
}

func (c *cluster) Changed() <-chan struct{}   { return nil }
func (c *cluster) Sync(context.Context) error { return nil }

func (c *cluster) Map() *messages.ClusterMap {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return &messages.ClusterMap{Members: []*messages.Member{{Id: "a"}}, Partitions: []*messages.Placement{{Epoch: 1, Primary: c.primary}}}
}

func (c *cluster) Catalog() *schema.Catalog {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.catalog
}

func (c *cluster) EditCatalog(_ context.Context, edit *schema.Edit) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	edited, err := c.catalog.Apply(edit)
	if err == nil {
		c.catalog = edited
	}
	return err
}

func (c *cluster) Receive(ctx actor.Context) {
	question, asked := ctx.Message().(*messages.AwaitSchema)
	switch built := c.built.Load(); {
	case !asked:
	case !question.Builds:
		ctx.Respond(&messages.SchemaApplied{})
	case built == nil:
		ctx.Respond(&messages.SchemaApplied{Error: messages.FromError(schema.CodeMoved)})
	default:
		ctx.Respond(built)
	}
}

func (c *cluster) indexes() []schema.Index { return c.Catalog().Table(1).Indexes }

func (c *cluster) createIndex() *schema.Edit {
	table := c.Catalog().Table(1).Clone()
	table.AddIndex(schema.Index{Name: "by_id", Columns: []schema.IndexColumn{{Column: 1}}, Building: true})
	return &schema.Edit{Base: c.Catalog().Version, Tables: []*schema.Table{table}}
}

func (c *cluster) serve(self string) *catalog.Service {
	system := actor.NewActorSystem()
	partition := system.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return c }))
	service := catalog.New(catalog.Config{
		System: system, Logger: slog.New(slog.DiscardHandler), Placement: viewFrom{c, self},
		Primary: func(int) *actor.PID { return partition },
	})
	DeferCleanup(service.Close)
	return service
}

type viewFrom struct {
	*cluster
	self string
}

func (v viewFrom) Self() string { return v.self }

var _ = Describe("A new index", func() {
	var c *cluster
	const oldest, younger = "a", "b"
	building := func(is bool) OmegaMatcher { return ConsistOf(HaveField("Building", is)) }

	BeforeEach(func(ctx SpecContext) {
		c = &cluster{catalog: &schema.Catalog{}, primary: oldest}
		table := &schema.Table{ID: 1, Schema: schema.PublicSchema, Name: "t"}
		table.Key = []schema.ColumnID{table.AddColumn(schema.Column{Name: "id", Type: schema.Type{Kind: schema.BigInt}})}
		Expect(c.EditCatalog(ctx, &schema.Edit{Tables: []*schema.Table{table}})).To(Succeed())
	})

	begin := func(ctx context.Context) <-chan error {
		service, ended := c.serve(younger), make(chan error, 1)
		go func() { ended <- service.Apply(ctx, c.createIndex()) }()
		Eventually(c.indexes, "10s").Should(building(true))
		return ended
	}

	It("is shown to queries only when the partitions have built it", func(ctx SpecContext) {
		ended := begin(ctx)
		c.built.Store(&messages.SchemaApplied{})
		Expect(<-ended).To(Succeed())
		Expect(c.indexes()).To(building(false))
	})

	It("is dropped with the error of the partition that cannot build it", func(ctx SpecContext) {
		c.built.Store(&messages.SchemaApplied{Error: messages.FromError(schema.CodeDuplicateKey), FailedTable: 1, FailedIndex: 1})
		Expect(c.serve(younger).Apply(ctx, c.createIndex())).To(MatchError(schema.CodeDuplicateKey))
		Expect(c.indexes()).To(BeEmpty())
	})

	It("is dropped when its statement is canceled", func(ctx SpecContext) {
		statement, cancel := context.WithCancel(ctx)
		ended := begin(statement)
		cancel()
		Expect(<-ended).To(MatchError(context.Canceled))
		Expect(c.indexes()).To(BeEmpty())
	})

	It("is refused while a partition is lost", func(ctx SpecContext) {
		c.primary = ""
		Expect(c.serve(younger).Apply(ctx, c.createIndex())).To(MatchError(schema.CodePartitionLost))
		Expect(c.indexes()).To(BeEmpty())
	})

	It("is finished by the oldest member when its own node has died", func(ctx SpecContext) {
		Expect(c.EditCatalog(ctx, c.createIndex())).To(Succeed())
		c.built.Store(&messages.SchemaApplied{})
		c.serve(oldest)
		Eventually(c.indexes, "10s").Should(building(false))
	})
})
