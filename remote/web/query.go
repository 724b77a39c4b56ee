package web

import (
	"context"
	"encoding/json"
	"mime"
	"net/http"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/internal/pages"
	"github.com/troupe-db/troupe/schema"
)

const (
	pageRows = 500
	// maxBodyBytes leaves room for JSON's escapes in the longest statement.
	maxBodyBytes = 2 * schema.MaxStatementBytes
	bodyTimeout  = time.Minute
)

// question is the body of a request to /api/query.
type question struct {
	Text string `json:"text"`
	OQL  bool   `json:"oql"`
}

// line is one line of the answer: a page of the result, or the error that ends it.
type line struct {
	Columns []column `json:"columns,omitempty"`
	// Rows has values as text, since JavaScript would round long numbers. NULL is null.
	Rows     [][]*string `json:"rows,omitempty"`
	Affected uint64      `json:"affected,omitempty"`
	Error    string      `json:"error,omitempty"`
	Last     bool        `json:"last,omitempty"`
}

type column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// serveQuery streams the result of one statement. A slow reader slows the statement, and one that leaves cancels it.
func (s *Server) serveQuery(w http.ResponseWriter, r *http.Request) {
	// No form on another site can send this type, whatever its browser says or omits about the origin.
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		http.Error(w, "the body must be application/json", http.StatusUnsupportedMediaType)
		return
	}
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTimeout))
	var asked question
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&asked); err != nil {
		http.Error(w, "cannot read the body: "+err.Error(), http.StatusBadRequest)
		return
	}
	_ = connection.SetReadDeadline(time.Time{})

	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(answer line) error {
		_ = connection.SetWriteDeadline(time.Now().Add(schema.MaxCursorIdle))
		if err := json.NewEncoder(w).Encode(answer); err != nil {
			return err
		}
		return connection.Flush()
	}
	err := s.run(r.Context(), asked, func(page *messages.Page) error {
		answer, err := lineOf(page)
		if err != nil {
			return err
		}
		return send(answer)
	})
	if err != nil {
		_ = send(line{Error: err.Error(), Last: true}) // The reader may have gone.
	}
}

// run gives each page of a statement to consume, in a new session of the context's caller.
func (s *Server) run(ctx context.Context, asked question, consume func(*messages.Page) error) error {
	const id = 1
	registry, inbox := s.config.System.ProcessRegistry, make(pages.Inbox, 1)
	pid, _ := registry.Add(inbox, "web"+registry.NextId())
	defer registry.Remove(pid)
	session := s.config.Node.OpenSession(pid, access.From(ctx))
	defer session.Close()

	session.Receive(&messages.QueryRequest{Id: id, Text: asked.Text, Oql: asked.OQL, PageRows: pageRows})
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case page := <-inbox:
			if page.Error != nil {
				return page.Error.Err()
			}
			if err := consume(page); err != nil || page.Last {
				return err
			}
			session.Receive(&messages.NextPage{Id: id})
		}
	}
}

func lineOf(page *messages.Page) (line, error) {
	answer := line{Affected: page.RowsAffected, Last: page.Last}
	var heading messages.Heading
	if err := proto.Unmarshal(page.Heading, &heading); err != nil {
		return answer, err
	}
	for _, c := range heading.Columns {
		answer.Columns = append(answer.Columns, column{c.Name, c.Type.Type().String()})
	}
	err := new(pages.Reader).EachRow(page, func(row schema.Row) error {
		cells := make([]*string, len(row))
		for i, value := range row {
			if !value.IsNull() {
				cells[i] = new(string(value.AppendString(nil)))
			}
		}
		answer.Rows = append(answer.Rows, cells)
		return nil
	})
	return answer, err
}
