package specs_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"net/netip"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("A cache", Ordered, ContinueOnFailure, func() {
	var grid *client.Grid
	var system *actor.ActorSystem

	BeforeAll(func(ctx SpecContext) {
		var err error
		system = actor.NewActorSystem()
		DeferCleanup(system.Shutdown)
		grid, err = client.Connect(ctx, harness.Start(harness.Options{Nodes: 3}).Node(1).Address(), client.ActorSystem(system))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(grid.Close)
	})

	It("has the operations of a concurrent map", func(ctx SpecContext) {
		words := openCache[string, int](ctx, grid, "words")
		Expect(words.Replace(ctx, "a", 1)).To(BeFalse())
		Expect(words.PutIfAbsent(ctx, "a", 2)).To(BeTrue())
		Expect(words.PutIfAbsent(ctx, "a", 3)).To(BeFalse())
		Expect(words.CompareAndSwap(ctx, "a", 3, 4)).To(BeFalse())
		Expect(words.CompareAndSwap(ctx, "a", 2, 5)).To(BeTrue())
		Expect(words.Replace(ctx, "a", 6)).To(BeTrue())
		old, found, err := words.GetAndPut(ctx, "a", 7)
		Expect([]any{old, found, err}).To(Equal([]any{6, true, nil}))
		old, found, err = words.GetAndPut(ctx, "b", 8)
		Expect([]any{old, found, err}).To(Equal([]any{0, false, nil}))
		Expect(words.Delete(ctx, "a")).To(BeTrue())
		Expect(words.Delete(ctx, "a")).To(BeFalse())
		Expect(words.Contains(ctx, "a")).To(BeFalse())
		Expect(words.Contains(ctx, "b")).To(BeTrue())
		Expect(words.Size(ctx)).To(BeEquivalentTo(1))
		Expect(words.Clear(ctx)).To(Succeed())
		Expect(words.Size(ctx)).To(BeZero())
		Expect(words.Destroy(ctx)).To(Succeed())
		Expect(words.Put(ctx, "a", 1)).To(MatchError(client.ErrUnknownTable))
		Expect(client.OpenCache[string, int](ctx, grid, "words", client.MustExist())).Error().To(MatchError(client.ErrUnknownTable))
	})

	It("loads, scans, gets and deletes in bulk", func(ctx SpecContext) {
		squares := openCache[int, int](ctx, grid, "squares")
		loader := squares.Load(ctx)
		for i := range 20_000 {
			Expect(loader.Add(i%10_000, i*i)).To(Succeed())
		}
		Expect(loader.Close()).To(Succeed())
		Expect(squares.PutAll(ctx, map[int]int{-1: 1, -2: 4})).To(Succeed())
		Expect(squares.GetAll(ctx, []int{-2, -3, 5, 5})).To(Equal(map[int]int{-2: 4, 5: 10_005 * 10_005}))
		Expect(squares.DeleteAll(ctx, []int{-1, -2, -3})).To(BeEquivalentTo(2))
		seen := map[int]int{}
		for entry, err := range squares.Scan(ctx, client.Where("_key >= ?", 5000), client.PageSize(100)) {
			Expect(err).NotTo(HaveOccurred())
			seen[entry.Key] += entry.Value
		}
		Expect(seen).To(And(HaveLen(5000), HaveKeyWithValue(9999, 19_999*19_999)))
	})

	It("gives back every Go type as it was put", func(ctx SpecContext) {
		type tree struct {
			Label    string
			Children []tree
		}
		type audit struct{ Author string }
		type everything struct {
			audit
			Small   int8
			Huge    uint64
			Ratio   float32
			Exact   decimal.Decimal
			When    time.Time
			ID      uuid.UUID
			Host    netip.Addr
			Blob    []byte
			Empty   []byte
			Missing *string
			Maybe   sql.Null[int32]
			Tree    *tree
			Counts  map[int][]float64
			Loose   map[string]any
			Raw     json.RawMessage
			Long    string
		}
		cache := openCache[uuid.UUID, *everything](ctx, grid, "everything")
		key, value := uuid.New(), &everything{
			audit: audit{"me"}, Small: -128, Huge: math.MaxUint64, Ratio: 0.1, ID: uuid.New(), Host: netip.MustParseAddr("::1"),
			Exact: decimal.RequireFromString("-123456789012345678901234567890.000000000000000000001"),
			When:  time.Date(9999, 12, 31, 23, 59, 59, 999_999_999, time.UTC), Blob: []byte{0, 255}, Empty: []byte{},
			Maybe: sql.Null[int32]{Valid: true}, Tree: &tree{"root", []tree{{"leaf", nil}, {"", []tree{}}}},
			Counts: map[int][]float64{-1: {1.5, math.Inf(1)}}, Loose: map[string]any{"a": []any{int64(1), "x", nil}},
			Raw: json.RawMessage(`{"k":[true]}`), Long: strings.Repeat("é", 1<<20),
		}
		Expect(cache.Put(ctx, key, value)).To(Succeed())
		Expect(valueAt(ctx, cache, key)).To(Equal(value))
		for entry, err := range cache.Scan(ctx) {
			Expect(entry, err).To(Equal(client.Entry[uuid.UUID, *everything]{Key: key, Value: value}))
		}
	})

	It("keeps a date whatever the zone, and refuses to cut a value", func(ctx SpecContext) {
		type bill struct {
			Due   time.Time       `troupe:"due,type=DATE"`
			Total decimal.Decimal `troupe:"total,type=DECIMAL(10,2)"`
		}
		bills, midnight := openCache[int, bill](ctx, grid, "bills"), time.Date(2009, 3, 4, 0, 0, 0, 0, time.FixedZone("", 13*3600))
		Expect(bills.Put(ctx, 1, bill{midnight, decimal.New(15, -1)})).To(Succeed())
		Expect(client.Select[string](ctx, bills, `SELECT due || ' ' || total FROM bill`)).To(Equal([]string{"2009-03-04 1.50"}))
		Expect(bills.Put(ctx, 2, bill{midnight, decimal.New(1005, -3)})).To(MatchError(ContainSubstring("field Total: 1.005 does not fit")))
		Expect(bills.Put(ctx, 2, bill{Due: midnight.Add(time.Hour)})).To(MatchError(client.ErrOutOfRange))
	})

	It("makes the indexes that its tags ask for, and hides untagged fields from SQL", func(ctx SpecContext) {
		type person struct {
			Org    int32  `troupe:"org,group=org_salary:1"`
			Salary int32  `troupe:"salary,desc,group=org_salary:2"`
			Email  string `troupe:"email,unique"`
			Memo   string
		}
		people := openCache[int, person](ctx, grid, "people", client.Table("Person"))
		Expect(people.Put(ctx, 1, person{1, 10, "a@example.com", "secret"})).To(Succeed())
		Expect(people.Put(ctx, 2, person{1, 10, "a@example.com", ""})).To(MatchError(ContainSubstring("Person_email_IDX")))
		Expect(people.Exec(ctx, `UPDATE Person SET salary = 11`)).To(BeEquivalentTo(1))
		Expect(client.Select[person](ctx, people, `SELECT * FROM Person`)).To(Equal([]person{{1, 11, "a@example.com", ""}}))
		Expect(valueAt(ctx, people, 1).Memo).To(Equal("secret"))
		Expect(people.Query(ctx, `SELECT memo FROM Person`)).Error().To(MatchError(client.ErrUnknownColumn))
		plan, err := client.Select[string](ctx, people, `EXPLAIN SELECT email FROM Person WHERE org = 1 AND salary > 5`)
		Expect(strings.Join(plan, "\n"), err).To(ContainSubstring("org_salary"))
	})

	It("serves old and new versions of a struct side by side", func(ctx SpecContext) {
		type before struct {
			Name string `troupe:"name"`
			Note string
		}
		type after struct {
			Name string `troupe:"name"`
			Note string `troupe:"remark,index"`
			Age  int    `troupe:"age"`
		}
		old := openCache[int, before](ctx, grid, "pets", client.Table("pet"))
		Expect(old.Put(ctx, 1, before{"Rex", "bites"})).To(Succeed())
		current := openCache[int, after](ctx, grid, "pets")
		Expect(client.Select[string](ctx, grid, `SELECT name FROM pet WHERE remark = 'bites'`)).To(Equal([]string{"Rex"}))
		Expect(current.Put(ctx, 1, after{"Rex", "bites", 3})).To(Succeed())
		Expect(old.Put(ctx, 1, before{"Max", "calm"})).To(Succeed())
		Expect(valueAt(ctx, current, 1)).To(Equal(after{"Max", "calm", 3}))
		mustExec(ctx, grid, `ALTER TABLE pet DROP COLUMN age`)
		Expect(current.Put(ctx, 2, after{"Tom", "", 9})).To(Succeed())
		Expect(valueAt(ctx, current, 2)).To(Equal(after{Name: "Tom"}))
	})

	It("opens a table that SQL made, in any order of key fields", func(ctx SpecContext) {
		type spot struct{ X, Y int }
		type plot struct {
			X    int
			Crop string
		}
		mustExec(ctx, grid, `CREATE TABLE plot (x INT, crop VARCHAR, y INT, PRIMARY KEY (y, x))`)
		Expect(grid.Exec(ctx, `INSERT INTO plot (x, y, crop) VALUES (1, 2, 'rye'), (2, 1, 'oat')`)).To(BeEquivalentTo(2))
		Expect(valueAt(ctx, openCache[spot, plot](ctx, grid, "plot"), spot{1, 2})).To(Equal(plot{1, "rye"}))
		Expect(valueAt(ctx, openCache[struct{ Y, X int16 }, string](ctx, grid, "plot"), struct{ Y, X int16 }{2, 1})).To(Equal("rye"))
		Expect(client.OpenCache[struct{ X, Y, Z int }, plot](ctx, grid, "plot")).Error().To(MatchError(ContainSubstring("field Z is not part of the key")))
		Expect(client.OpenCache[spot, struct{ Crop bool }](ctx, grid, "plot")).Error().To(MatchError(ContainSubstring("field Crop is BOOLEAN")))
		Expect(client.OpenCache[int, struct{ Done chan int }](ctx, grid, "other")).Error().To(MatchError(ContainSubstring("field Done")))
	})

	It("refuses a key or an entry past its limit, and serves one just below", func(ctx SpecContext) {
		blobs := openCache[string, []byte](ctx, grid, "blobs")
		Expect(blobs.Put(ctx, strings.Repeat("k", 64<<10+1), nil)).To(MatchError(client.ErrLimit))
		Expect(blobs.Put(ctx, "k", make([]byte, 16<<20))).To(MatchError(client.ErrLimit))
		Expect(blobs.Put(ctx, "k", make([]byte, 16<<20-100))).To(Succeed())
		Expect(len(valueAt(ctx, blobs, "k"))).To(BeEquivalentTo(16<<20 - 100))
	})

	It("takes messages at a partition's PID, and sends pages to the program's own actor", func(ctx SpecContext) {
		names := openCache[int, string](ctx, grid, "names")
		for key := range 25 {
			pid, err := names.PID(key)
			Expect(err).NotTo(HaveOccurred())
			system.Root.Send(pid, names.PutMessage(key, fmt.Sprint("n", key)))
			Expect(system.Root.RequestFuture(pid, names.GetMessage(key), time.Minute).Result()).
				To(Equal(&client.Reply[int, string]{Key: key, Value: fmt.Sprint("n", key), Found: true}))
		}
		pages := make(chan *client.Page, 10)
		receiver := system.Root.Spawn(actor.PropsFromFunc(func(c actor.Context) {
			if page, ok := c.Message().(*client.Page); ok {
				pages <- page
				page.More()
			}
		}))
		Expect(grid.QueryTo(ctx, receiver, `SELECT _key FROM names ORDER BY _key`, client.PageSize(10))).To(Succeed())
		var rows [][]any
		for last := false; !last; {
			page := <-pages
			Expect(len(page.Rows), page.Err).To(BeNumerically("<=", 10))
			rows, last = append(rows, page.Rows...), page.Last
		}
		Expect(rows).To(HaveLen(25))
		Expect(rows[24]).To(Equal([]any{int64(24)}))
	})
})

var _ = Describe("Connect", func() {
	It("names the address that it cannot reach", func(ctx SpecContext) {
		node := harness.Start(harness.Options{}).Node(0)
		node.Kill()
		Expect(client.Connect(ctx, node.Address())).Error().To(And(MatchError(client.ErrUnavailable), MatchError(ContainSubstring(node.Address()))))
	})
})
