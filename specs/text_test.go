package specs_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

type article struct {
	Title string `troupe:"title,text"`
	Body  string `troupe:"body,text"`
	Year  int    `troupe:"year"`
}

// newsstand is a model of a cache of articles.
type newsstand map[int]article

func randomArticles(random *rand.Rand, from, to int) newsstand {
	vocabulary := strings.Fields("the the the red red fox fax foxes dog lazy naïve привет")
	sentence := func(most int) string {
		words := make([]string, random.IntN(most))
		for i := range words {
			words[i] = vocabulary[random.IntN(len(vocabulary))]
		}
		return strings.Join(words, " ")
	}
	articles := newsstand{}
	for key := from; key < to; key++ {
		articles[key] = article{Title: strings.ToUpper(sentence(3)), Body: sentence(7), Year: 2000 + key%3}
	}
	return articles
}

func (a article) has(phrase string) bool {
	return strings.Contains(strings.ToLower(" "+a.Title+" | "+a.Body+" "), " "+phrase+" ")
}

// score is the formula in docs/text.md, for a query of plain words.
func (n newsstand) score(a article, words ...string) (score float64) {
	for _, word := range words {
		holders := len(n.keys(func(other article) bool { return other.has(word) }))
		for _, field := range []string{a.Title, a.Body} {
			all := strings.Fields(strings.ToLower(field))
			others := slices.DeleteFunc(slices.Clone(all), func(w string) bool { return w == word })
			share := float64(len(all)-len(others)) / float64(max(len(all), 1))
			score += math.Sqrt(share) * (1 + math.Log(float64(len(n)+1)/float64(holders+1)))
		}
	}
	return score
}

func (n newsstand) keys(passes func(article) bool) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n)), func(key int) bool { return !passes(n[key]) })
}

var articleQueries = map[string]func(article) bool{
	"naïve ПРИВЕТ":            func(a article) bool { return a.has("naïve") || a.has("привет") },
	"red AND fox -dog":        func(a article) bool { return a.has("red") && a.has("fox") && !a.has("dog") },
	`"red fox" (+lazy +dog)`:  func(a article) bool { return a.has("red fox") || a.has("lazy") && a.has("dog") },
	"title:fo*":               func(a article) bool { return strings.Contains(a.Title, "FO") },
	"+fix~1 +(l?zy /d[oi]g/)": func(a article) bool { return (a.has("fox") || a.has("fax")) && (a.has("lazy") || a.has("dog")) },
	"-the":                    func(article) bool { return false },
}

func expectArticles(ctx SpecContext, cache *client.Cache[int, article], model newsstand) {
	GinkgoHelper()
	for query, passes := range articleQueries {
		hits, err := client.Collect(cache.Text(ctx, query))
		Expect(err).NotTo(HaveOccurred(), query)
		Expect(slices.IsSortedFunc(hits, func(a, b client.Hit[int, article]) int {
			return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Key, b.Key))
		})).To(BeTrue(), query)
		keys := []int{}
		for _, hit := range hits {
			keys = append(keys, hit.Key)
			Expect(hit.Value).To(Equal(model[hit.Key]))
			if query == "naïve ПРИВЕТ" {
				Expect(hit.Score).To(BeNumerically("~", model.score(hit.Value, "naïve", "привет"), 1e-9))
			}
		}
		Expect(slices.Sorted(slices.Values(keys))).To(HaveExactElements(model.keys(passes)), query)
	}
}

var _ = Describe("Text queries", Ordered, ContinueOnFailure, func() {
	var (
		cluster *harness.Cluster
		grid    *client.Grid
		cache   *client.Cache[int, article]
		model   newsstand
		random  *rand.Rand
	)
	// churn rewrites, adds and removes articles.
	churn := func(ctx SpecContext) {
		GinkgoHelper()
		from := random.IntN(200)
		changed := randomArticles(random, from, from+40)
		maps.Copy(model, changed)
		Expect(cache.PutAll(ctx, changed)).To(Succeed())
		_, err := cache.Exec(ctx, "DELETE FROM article WHERE year = 2001 AND MATCH (title, body) AGAINST ('+lazy +red')")
		Expect(err).NotTo(HaveOccurred())
		maps.DeleteFunc(model, func(_ int, a article) bool { return a.Year == 2001 && a.has("lazy") && a.has("red") })
	}

	BeforeAll(func(ctx SpecContext) {
		cluster = harness.Start(harness.Options{Nodes: 3, Durable: true, Config: node.Config{Partitions: 4, FailureTimeout: harness.SteadyFailure}})
		grid, random = cluster.Client(), rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 6))
		cache, model = openCache[int, article](ctx, grid, "articles", client.Backups(1)), randomArticles(random, 0, 200)
		Expect(cache.PutAll(ctx, model)).To(Succeed())
	})

	It("finds and scores as the model does, in step with writes", func(ctx SpecContext) {
		expectArticles(ctx, cache, model)
		churn(ctx)
		expectArticles(ctx, cache, model)
	})

	It("ranks alike wherever the entries lie", func(ctx SpecContext) {
		whole := openCache[int, article](ctx, grid, "articlesEverywhere", client.Replicated())
		Expect(whole.PutAll(ctx, model)).To(Succeed())
		for query := range articleQueries {
			want, err := client.Collect(whole.Text(ctx, query))
			Expect(err).NotTo(HaveOccurred())
			Expect(client.Collect(cache.Text(ctx, query))).To(Equal(want), query)
		}
	})

	It("takes a scan's options, and reads the index", func(ctx SpecContext) {
		all, err := client.Collect(cache.Text(ctx, "red dog"))
		Expect(err).NotTo(HaveOccurred())
		all = slices.DeleteFunc(all, func(hit client.Hit[int, article]) bool { return hit.Value.Year != 2002 })
		var plan string
		Expect(client.Collect(cache.Text(ctx, "red dog", client.Where("year = ?", 2002), client.Limit(5), client.PlanInto(&plan)))).To(Equal(all[:5]))
		Expect(strings.Count(plan, "by index article_title_TEXT or index article_body_TEXT")).To(Equal(2), plan)
	})

	It("sees a transaction's own writes, and hides expired entries", func(ctx SpecContext) {
		Expect(cache.WithTTL(0).Put(ctx, 1001, article{Body: "unicorn"})).To(Succeed())
		Expect(grid.Transact(ctx, func(tx *client.Tx) error {
			Expect(cache.In(tx).Put(ctx, 1000, article{Body: "unicorn"})).To(Succeed())
			Expect(client.Collect(cache.In(tx).Text(ctx, "unicorn"))).To(HaveExactElements(HaveField("Key", 1000)))
			Expect(client.Collect(cache.Text(ctx, "unicorn"))).To(BeEmpty())
			return nil
		})).To(Succeed())
		model[1000] = article{Body: "unicorn"}
	})

	It("answers MATCH in SQL alike with an index and without", func(ctx SpecContext) {
		mustExec(ctx, grid, "CREATE TABLE posts (id INT PRIMARY KEY, topic VARCHAR, body VARCHAR)")
		mustExec(ctx, grid, "INSERT INTO posts VALUES (1, 'Fox', 'a red fox'), (2, NULL, 'a fox, a hen and a dog'), (3, 'Dog', NULL), (4, NULL, NULL)")
		answers := func() {
			GinkgoHelper()
			for query, want := range map[string]string{
				"SELECT id FROM posts WHERE MATCH (topic, body) AGAINST ('fox dog') ORDER BY MATCH (topic, body) AGAINST ('fox dog') DESC": "(1) (3) (2)",
				"SELECT id FROM posts WHERE MATCH (body) AGAINST ('+fox -hen' IN BOOLEAN MODE)":                                            "(1)",
				"SELECT id FROM posts WHERE NOT MATCH (body) AGAINST ('fox') ORDER BY id":                                                  "(3) (4)",
				"SELECT id FROM posts WHERE MATCH (body) AGAINST ('hen AND dog') OR id = 4 ORDER BY id":                                    "(2) (4)",
				"SELECT id FROM posts WHERE MATCH (topic) AGAINST ('dog') > 0":                                                             "(3)",
				"SELECT id FROM posts WHERE MATCH (body) AGAINST (NULL)":                                                                   "",
				"SELECT p.id FROM posts p JOIN posts q ON q.id = p.id + 1 WHERE MATCH (q.body) AGAINST ('hen')":                            "(1)",
				"SELECT COUNT(*) FROM posts HAVING MAX(MATCH (body) AGAINST ('fox')) > 0":                                                  "(4)",
			} {
				Expect(answerOf(ctx, grid, query)).To(HaveExactElements(strings.Fields(want)), query)
			}
		}
		answers()
		mustExec(ctx, grid, "CREATE FULLTEXT INDEX post_words ON posts (topic, body)")
		answers()
		Expect(answerOf(ctx, grid, "EXPLAIN SELECT id FROM posts WHERE MATCH (body) AGAINST (?)", "fox")).To(ContainElement(ContainSubstring("post_words")))
		mustExec(ctx, grid, "CREATE TABLE notes (id INT PRIMARY KEY, body VARCHAR, FULLTEXT KEY note_words (body))")
		Expect(answerOf(ctx, grid, "SELECT index_type FROM SYS.INDEXES WHERE index_name = 'note_words'")).To(ConsistOf("('FULLTEXT')"))
	})

	It("searches a value that is a string, and says what is wrong with a query", func(ctx SpecContext) {
		sayings := openCache[int, string](ctx, grid, "sayings")
		_, err := client.Collect(sayings.Text(ctx, "(red"))
		Expect(err).To(MatchError(ContainSubstring("at character 5 of the text query: expected )")))
		Expect(sayings.Put(ctx, 1, "Red sky at night")).To(Succeed())
		Expect(client.Collect(sayings.Text(ctx, "sky"))).To(HaveLen(1))

		_, err = client.Collect(openCache[int, int](ctx, grid, "numbers").Text(ctx, "one"))
		Expect(schema.CodeOf(err)).To(Equal(schema.CodeUnknownIndex))
		for statement, code := range map[string]schema.Code{
			"CREATE FULLTEXT INDEX ON articles.article (year)":                        schema.CodeTypeMismatch,
			"CREATE FULLTEXT INDEX ON /articles a (a.body)":                           schema.CodeSyntax,
			"SELECT 1 FROM articles.article WHERE MATCH (year) AGAINST ('a')":         schema.CodeTypeMismatch,
			"SELECT 1 FROM articles.article WHERE MATCH (body) AGAINST (title)":       schema.CodeUnsupported,
			"SELECT 1 FROM articles.article WHERE MATCH (body) AGAINST ('*ed')":       schema.CodeSyntax,
			"SELECT 1 FROM articles.article WHERE MATCH (body) AGAINST ('title:red')": schema.CodeUnknownColumn,
		} {
			_, err = grid.Exec(ctx, statement)
			Expect(schema.CodeOf(err)).To(Equal(code), fmt.Sprint(statement, ": ", err))
		}
	})

	It("stays right through a failover and a restart", func(ctx SpecContext) {
		victim := cluster.PrimaryOf(0)
		victim.Kill()
		expectArticles(ctx, cache, model)
		churn(ctx)
		victim.Start()
		cluster.AwaitHealthy()
		expectArticles(ctx, cache, model)

		cluster.KillAll()
		cluster.StartAll()
		cluster.AwaitHealthy()
		cache = openCache[int, article](ctx, cluster.Client(), "articles")
		expectArticles(ctx, cache, model)
	})
})
