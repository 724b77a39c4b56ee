package coordinator

import (
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/troupe-db/troupe/schema"
)

// A node remembers this many distinct statements, and shows this much of each one's text.
const (
	rememberedStatements = 1000
	shownTextBytes       = 4 << 10
)

// history adds up the executions of the statements that were run most recently.
type history struct {
	records *lru.Cache[historyKey, *record]
}

type historyKey struct{ schema, text string }

type record struct {
	mutex                    sync.Mutex
	executions, failures     int64
	scanned                  uint64
	shortest, longest, total time.Duration
	lastStart                time.Time
}

func newHistory() *history {
	return &history{records: newLRU[historyKey, *record](rememberedStatements)}
}

// add notes a call that has just ended.
func (h *history) add(c *call, took time.Duration, scanned uint64, err error) {
	key := historyKey{c.source.schema, shownText(c.source.text)}
	r := getOrAdd(h.records, key)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.executions++; r.executions == 1 {
		r.shortest = took
	}
	if err != nil {
		r.failures++
	}
	r.scanned += scanned
	r.shortest, r.longest, r.total = min(r.shortest, took), max(r.longest, took), r.total+took
	r.lastStart = c.started
}

// shownText leaves out a password, cuts a long statement, and lets go of the rest of it.
func shownText(text string) string {
	if len(text) > shownTextBytes {
		text = strings.ToValidUTF8(text[:shownTextBytes], "") + "..."
	}
	return withoutPassword(text)
}

// historyRows is this node's part of SYS.SQL_QUERIES_HISTORY.
func (s *Service) historyRows() (rows []schema.Row) {
	for _, key := range s.history.records.Keys() {
		if r, ok := s.history.records.Peek(key); ok {
			r.mutex.Lock()
			rows = append(rows, row(key.schema, key.text, s.config.Placement.Self(), r.executions, r.failures,
				r.shortest, r.longest, r.total, int64(r.scanned), r.lastStart))
			r.mutex.Unlock()
		}
	}
	return rows
}
