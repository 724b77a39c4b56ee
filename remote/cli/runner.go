package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/remote/cli/internal/render"
	"github.com/troupe-db/troupe/remote/cli/internal/transfer"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// scriptRunner runs statements in one session, and writes their results.
type scriptRunner struct {
	grid *client.Grid
	// session is opened by the first statement, and again after its node is lost.
	session *client.Session
	format  render.Format
	oql     bool

	out *bufio.Writer
	// remarks takes traces and progress; notes takes what only someone at a keyboard wants to know.
	remarks, notes io.Writer

	// COPY runs here, outside the session, so it must know what USE and BEGIN have done there.
	schema        string
	inTransaction bool
}

var firstWord = regexp.MustCompile(`^[A-Za-z]*`)

func (r *scriptRunner) run(ctx context.Context, script *script) error {
	for {
		statement, err := script.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := r.execute(ctx, statement); err != nil {
			return script.locate(err)
		}
	}
}

func (r *scriptRunner) execute(ctx context.Context, statement string) (err error) {
	if r.session == nil {
		if r.session, err = r.grid.Session(ctx); err != nil {
			return err
		}
	}
	began, verb := time.Now(), strings.ToUpper(firstWord.FindString(statement))
	var outcome string
	if verb == "COPY" {
		outcome, err = r.copyFile(ctx, statement)
	} else {
		outcome, err = r.query(ctx, statement)
	}
	r.track(verb, statement, err)
	if err == nil {
		fmt.Fprintf(r.notes, "%s in %v\n", outcome, time.Since(began).Round(10*time.Microsecond))
	}
	return err
}

func (r *scriptRunner) track(verb, statement string, err error) {
	switch {
	case errors.Is(err, client.ErrNodeLost) || errors.Is(err, client.ErrUnavailable):
		_ = r.session.Close()
		r.session, r.schema, r.inTransaction = nil, "", false
		fmt.Fprintln(r.notes, "The session is over; the next statement opens a new one.")
	case verb == "COMMIT" || verb == "ROLLBACK" || verb == "END":
		r.inTransaction = false
	case err != nil:
	case verb == "BEGIN" || verb == "START":
		r.inTransaction = true
	case verb == "USE" || verb == "SET":
		source, _ := lex.Scan(statement) // the node has just accepted it
		if words := source.Cursor(); words.Accept("USE") || words.Accept("SET", "SCHEMA") {
			words.Accept("=")
			r.schema = words.Peek().Text
		}
	}
}

func (r *scriptRunner) copyFile(ctx context.Context, statement string) (string, error) {
	job, err := transfer.ParseCopy(statement, r.schema)
	if err != nil {
		return "", err
	}
	if r.inTransaction {
		return "", schema.Errorf(schema.CodeTransactionState, "COPY is a transaction of its own, and cannot run inside another")
	}
	job.Stdin, job.Notes, job.Progress = strings.NewReader(""), r.remarks, bytesBars(r.remarks)
	rows, err := job.Run(ctx, r.grid)
	return fmt.Sprint("Rows copied: ", rows), err
}

func (r *scriptRunner) query(ctx context.Context, statement string) (outcome string, err error) {
	query := r.session.Query
	if r.oql {
		query = r.session.OQL
	}
	rows, err := query(ctx, statement)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	more := rows.Next()
	var columns []string
	for _, column := range rows.Columns() {
		columns = append(columns, column.Name)
	}
	if rows.Err() != nil || len(columns) == 0 {
		return fmt.Sprint("Rows changed: ", rows.RowsAffected()), rows.Err()
	}
	writer := r.format(r.out, columns)
	for ; more && r.canWrite(); more = rows.Next() {
		writer.Row(rows.Row())
	}
	writer.End(rows.Err() == nil)
	err = cmp.Or(r.out.Flush(), rows.Err())
	if trace := rows.Trace(); trace != nil {
		fmt.Fprintln(r.remarks, "Trace:", trace)
	}
	return "Answered", err
}

// canWrite reports whether the output has not failed so far.
func (r *scriptRunner) canWrite() bool {
	_, err := r.out.Write(nil)
	return err == nil
}
