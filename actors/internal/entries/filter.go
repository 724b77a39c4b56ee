package entries

import (
	"fmt"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// keptConditions bounds the compiled conditions of one table.
const keptConditions = 256

// filter is a watcher's condition with its arguments. The zero filter passes every row.
type filter struct {
	text      string
	arguments []schema.Value
	types     []schema.Type
	// key is the same for all filters that can share a program.
	key string
}

// condition is a filter's text, compiled for one definition of a table.
type condition struct {
	program *expr.Program
	batch   *schema.Batch
}

func newFilter(request *messages.WatchRequest) (f filter, err error) {
	if len(request.Where) > schema.MaxWatchConditionBytes {
		return f, schema.Errorf(schema.CodeLimit, "the condition of a watch may take %d KiB", schema.MaxWatchConditionBytes>>10)
	}
	if f.arguments, err = schema.ReadArguments(nil, request.Parameters); err != nil {
		return f, err
	}
	for _, argument := range f.arguments {
		f.types = append(f.types, argument.Type())
	}
	f.text, f.key = request.Where, fmt.Sprint(f.types, request.Where)
	return f, nil
}

// on returns the filter's condition for a table, or nil if it has none.
func (f *filter) on(t *table) (*condition, error) {
	if compiled := t.conditions[f.key]; compiled != nil || f.text == "" {
		return compiled, nil
	}
	bound, err := sql.Condition(t.Table, f.text, f.types)
	if err != nil {
		return nil, err
	}
	program, err := expr.Compile(bound)
	if err != nil {
		return nil, err
	}
	if t.conditions == nil || len(t.conditions) >= keptConditions {
		t.conditions = map[string]*condition{}
	}
	t.conditions[f.key] = &condition{program: program, batch: schema.NewBatch(t.Types())}
	return t.conditions[f.key], nil
}

// judge reports whether the row passed the filter before an event, and whether it does after.
func (f *filter) judge(t *table, event *messages.Event) (matched, matches bool, err error) {
	if matched, err = f.passes(t, event.Old, event.Version); err == nil {
		matches, err = f.passes(t, event.New, event.Version)
	}
	return matched, matches, err
}

func (f *filter) passes(t *table, packed []byte, version uint64) (bool, error) {
	c, err := f.on(t)
	if c == nil || len(packed) == 0 {
		return len(packed) > 0, err
	}
	if _, err := t.UnpackOlder(packed, t.probe); err != nil {
		return false, err
	}
	c.batch.Reset()
	c.batch.AppendRow(t.probe)
	c.program.Bind(&expr.Env{Parameters: f.arguments, Now: time.Unix(0, int64(version))})
	passed, err := c.program.Select(c.batch)
	return len(passed) > 0, err
}
