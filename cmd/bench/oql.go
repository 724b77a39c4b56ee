package main

import (
	"context"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/troupe-db/troupe/cmd/bench/internal/data"
	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
	"github.com/troupe-db/troupe/remote/client"
)

// The scans of the store, in OQL.
const (
	filterOQL = "SELECT i.id, i.customerId, i.total FROM /Invoice i WHERE i.billingCountry = $1 AND i.total > $2 ORDER BY i.total DESC, i.id LIMIT 20"
	groupOQL  = "SELECT i.billingCountry, COUNT(*), SUM(i.total), MAX(i.total) FROM /Invoice i GROUP BY i.billingCountry ORDER BY i.billingCountry"
	joinOQL   = "SELECT c.id, c.firstName, c.lastName, SUM(i.total) AS spend FROM /Customer c, /Invoice i " +
		"WHERE c.id = i.customerId AND c.country = $1 GROUP BY c.id, c.firstName, c.lastName ORDER BY spend DESC, c.id LIMIT 20"
)

// Filters that each find the users who share one word.
const (
	usersOfCity      = "SELECT COUNT(*) FROM /users u WHERE u.address.city = $1"
	usersByDependent = "SELECT COUNT(*) FROM /users u, u.dependents d WHERE d.name = $1"
	usersByNickname  = "SELECT COUNT(*) FROM /users u WHERE u.names['nick'] = $1"
)

type (
	user struct {
		Address    address
		Dependents []dependent
		Names      map[string]string
	}
	address struct {
		City, Country string
		Zip           int
	}
	dependent struct {
		Name string
		Age  int
	}
)

// loadDocuments gives the users who share a last name the same word for a city, a dependent and a nickname.
func (t *troupeSystem) loadDocuments(ctx context.Context, _ measure.Caller) error {
	_, err := fill(ctx, t.grid, "users", t.data.Size, func(id int) (int64, user) {
		word := t.data.LastName(id)
		return int64(id), user{
			Address:    address{word, data.Countries[id%len(data.Countries)], id},
			Dependents: []dependent{{"child " + strconv.Itoa(id), id % 18}, {word, id % 90}},
			Names:      map[string]string{"first": "user " + strconv.Itoa(id), "nick": word},
		}
	})
	return err
}

// inOQL times a query that has the same arguments and answers as a scan.
func inOQL(text string, same scan) measurement {
	return func(ctx context.Context, s *session, name string) error {
		return s.timeOQL(ctx, name, text, func() ([]any, []string) { return same.draw(s.answers()) })
	}
}

func nestedFilter(text string) measurement {
	return func(ctx context.Context, s *session, name string) error {
		return s.timeOQL(ctx, name, text, func() ([]any, []string) {
			return []any{s.data.LastName(rand.IntN(s.data.Size))}, []string{strconv.Itoa(data.Namesakes)}
		})
	}
}

func (s *session) timeOQL(ctx context.Context, name, text string, draw func() (args []any, want []string)) error {
	sample, err := s.oneAtATime(func() (time.Duration, error) {
		args, want := draw()
		rows, elapsed, err := timed(func() (*client.Rows, error) { return s.system.(*troupeSystem).grid.OQL(ctx, text, args...) })
		if err != nil {
			return 0, err
		}
		return elapsed, sameRows(rows, want)
	})
	if err != nil {
		return err
	}
	return s.record(name, "ms", sample.Millis(), 0)
}
