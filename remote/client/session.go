package client

import (
	"context"
	"strings"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Session runs statements on one node, where they share what BEGIN, USE and SET change.
// It is for one goroutine. It ends if that node is lost, and nothing on it is retried.
type Session struct {
	statements
	link   *link
	number uint64
}

// Session opens a session, which must be closed.
func (g *Grid) Session(ctx context.Context) (*Session, error) {
	l, err := g.anyLink(ctx)
	if err != nil {
		return nil, err
	}
	s := &Session{link: l, number: g.lastSession.Add(1)}
	s.via = s
	if g.schema != "" {
		if _, err := s.Exec(ctx, "USE "+QuoteName(g.schema)); err != nil {
			_ = s.Close()
			return nil, err
		}
	}
	return s, nil
}

func (s *Session) start(ctx context.Context, request *messages.QueryRequest) (*Rows, error) {
	if s.number == 0 {
		return nil, schema.Errorf(ErrClosed, "the session is closed")
	}
	request.Session = s.number
	return startOn(ctx, s.link, request)
}

// Close ends the session, and rolls back its transaction if one is open.
func (s *Session) Close() error {
	if s.number != 0 {
		_ = s.link.conn.Send(&messages.CloseSession{Session: s.number}) // a lost link has closed it already
	}
	s.number = 0
	return nil
}

// QuoteName makes any text safe to use as the name of a schema, table or column in SQL.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteText makes any text a SQL string, for the few places that take no parameter, such as DEFAULT.
func QuoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
