package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
	"github.com/troupe-db/troupe/remote/client"
)

const (
	vocabularySize = 50_000
	wordsInNote    = 10
	// commonWords are the most frequent, which make up more than half of all text. Queries leave them out, as people do.
	commonWords = 500
)

type note struct {
	Body string `troupe:"body,text"`
}

// spell gives each rank in the vocabulary its own six letters, unlike those of its neighbours.
func spell(rank int) string {
	letters := make([]byte, 6)
	for i, code := 0, rank*7_368_787; i < len(letters); i, code = i+1, code/26 {
		letters[i] = byte('a' + code%26)
	}
	return string(letters)
}

// noteWords draws by Zipf's law, but for the first two words, which are never common.
func noteWords(seed uint64, id int) (words []string) {
	random := rand.New(rand.NewPCG(seed, uint64(id)))
	for i := range wordsInNote {
		least := 1.0
		if i < 2 {
			least = commonWords
		}
		words = append(words, spell(int(least*math.Pow(vocabularySize/least, random.Float64()))))
	}
	return words
}

func (t *troupeSystem) loadNotes(ctx context.Context, _ measure.Caller) error {
	_, err := fill(ctx, t.grid, "notes", t.data.Size, func(id int) (int64, note) {
		return int64(id), note{strings.Join(noteWords(t.data.Seed, id), " ")}
	})
	return err
}

// textSearch makes a query of two words that start some note, and says what a hit must contain.
type textSearch func(first, second string) (query string, parts []string)

func byWord(a, _ string) (string, []string)      { return a, []string{a} }
func byBothWords(a, b string) (string, []string) { return a + " AND " + b, []string{a, b} }
func byPhrase(a, b string) (string, []string)    { return `"` + a + " " + b + `"`, []string{a + " " + b} }
func byPrefix(a, _ string) (string, []string)    { return a[:4] + "*", []string{a[:4]} }
func byTypo(a, _ string) (string, []string)      { return a + "7~1", []string{a} }

// topTen times a query for the ten best hits.
func topTen(search textSearch) measurement {
	return func(ctx context.Context, s *session, name string) error {
		cache, err := client.OpenCache[int64, note](ctx, s.system.(*troupeSystem).grid, "notes")
		if err != nil {
			return err
		}
		sample, err := s.oneAtATime(func() (time.Duration, error) {
			words := noteWords(s.data.Seed, rand.IntN(s.data.Size))
			query, parts := search(words[0], words[1])
			start := time.Now()
			hits, err := client.Collect(cache.Text(ctx, query, client.Limit(10)))
			return time.Since(start), check(len(hits) > 0 && !slices.ContainsFunc(hits, func(hit client.Hit[int64, note]) bool {
				return slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(hit.Value.Body, part) })
			}), err)
		})
		if err != nil {
			return err
		}
		return s.record(name, "ms", sample.Millis(), 0)
	}
}
