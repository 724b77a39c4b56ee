package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/peterh/liner"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/remote/cli/internal/render"
	"github.com/troupe-db/troupe/remote/client"
)

const shellHelp = `End each statement with a semicolon. Tab completes names, Ctrl-R searches the history, Ctrl-C cancels.
  \d [TABLE]       list the tables, or one table's columns
  \oql, \sql       switch the language
  \format FORMAT   table, csv or json
  \q               leave, as Ctrl-D does`

// holdsSecret matches statements that must not reach the history file, misspelt ones too.
var holdsSecret = regexp.MustCompile(`(?i)\b(?:PASSWORD|IDENTIFIED|(?:CREATE|ALTER)\s+USER)\b`)

// shell is troupe sql on a terminal.
type shell struct {
	*scriptRunner
	editor *liner.State
	// pending is the statement typed so far.
	pending string
}

func runShell(ctx context.Context, runner *scriptRunner) error {
	// Here Ctrl-C ends a statement, not the program.
	ctx = context.WithoutCancel(ctx)
	signal.Reset(syscall.SIGTERM)
	runner.notes = runner.remarks
	s := &shell{scriptRunner: runner, editor: liner.NewLiner()}
	defer s.editor.Close()
	s.editor.SetCtrlCAborts(true)
	s.editor.SetMultiLineMode(true)
	s.editor.SetTabCompletionStyle(liner.TabPrints)
	s.editor.SetWordCompleter(func(line string, at int) (string, []string, string) {
		return complete(ctx, s.grid, s.pending, line, at)
	})
	if home, err := os.UserHomeDir(); err == nil {
		defer s.keepHistory(filepath.Join(home, ".troupe_history"))()
	}
	fmt.Fprintln(s.notes, `Connected. End each statement with a semicolon; \? is help.`)
	for {
		switch line, err := s.editor.Prompt(s.prompt()); {
		case errors.Is(err, liner.ErrPromptAborted):
			s.pending = ""
		case errors.Is(err, io.EOF) || s.pending == "" && strings.TrimSpace(line) == `\q`:
			return nil
		case err != nil:
			return err
		default:
			s.enter(ctx, line)
		}
	}
}

// keepHistory loads the history, and returns the function that saves it. A shell works without one.
func (s *shell) keepHistory(path string) (save func()) {
	past, _ := os.ReadFile(path)
	_, _ = s.editor.ReadHistory(bytes.NewReader(past))
	return func() {
		var lines bytes.Buffer
		_, _ = s.editor.WriteHistory(&lines)
		_ = os.WriteFile(path, lines.Bytes(), 0o600)
	}
}

func (s *shell) prompt() string {
	name := "sql"
	if s.oql {
		name = "oql"
	}
	switch {
	case s.pending != "":
		return "...> "
	case s.inTransaction:
		return name + "*> "
	default:
		return name + "> "
	}
}

func (s *shell) enter(ctx context.Context, line string) {
	ctx, restoreSignals := signal.NotifyContext(ctx, os.Interrupt)
	defer restoreSignals()
	if words := strings.Fields(line); s.pending == "" && strings.HasPrefix(strings.TrimSpace(line), `\`) {
		s.editor.AppendHistory(line)
		s.report(s.command(ctx, words[0], strings.TrimSuffix(strings.Join(words[1:], " "), ";")))
		return
	}
	for s.pending += line + "\n"; ; {
		statement, rest, found := lex.Cut(s.pending)
		if !found {
			break
		}
		if statement, s.pending = lex.Trim(statement), rest; statement == "" {
			continue
		}
		s.remember(statement)
		if err := s.run(ctx, newScript("", strings.NewReader(statement))); err != nil {
			s.report(err)
			s.pending = ""
		}
	}
	if lex.Trim(s.pending) == "" {
		s.pending = ""
	}
}

// lineComment matches a comment that would swallow the lines joined after it, or a quoted text that may only look like one.
var lineComment = regexp.MustCompile(`'[^']*'|"[^"]*"|--[^\n]*`)

// remember puts a statement in the history as one line.
func (s *shell) remember(statement string) {
	statement = lineComment.ReplaceAllStringFunc(statement, func(match string) string {
		if strings.HasPrefix(match, "--") {
			return ""
		}
		return match
	})
	if !holdsSecret.MatchString(statement) {
		s.editor.AppendHistory(strings.ReplaceAll(strings.TrimSpace(statement), "\n", " ") + ";")
	}
}

func (s *shell) command(ctx context.Context, name, argument string) error {
	switch name {
	case `\oql`, `\sql`:
		s.oql = name == `\oql`
	case `\format`:
		format, err := render.Named(argument)
		if err != nil {
			return err
		}
		s.format = format
	case `\d`:
		return s.describe(ctx, argument)
	default:
		fmt.Fprintln(s.notes, shellHelp)
	}
	return nil
}

func (s *shell) describe(ctx context.Context, table string) error {
	defer func(oql bool) { s.oql = oql }(s.oql)
	s.oql = false
	if table == "" {
		return s.execute(ctx, `SELECT SCHEMA_NAME, TABLE_NAME, CACHE_NAME FROM SYS.TABLES ORDER BY 1, 2`)
	}
	return s.execute(ctx, `SELECT COLUMN_NAME, TYPE, NULLABLE, PK, DEFAULT_VALUE FROM SYS.TABLE_COLUMNS WHERE UPPER(`+client.QuoteText(table)+
		`) IN (UPPER(TABLE_NAME), UPPER(SCHEMA_NAME || '.' || TABLE_NAME)) ORDER BY SCHEMA_NAME, ORDINAL_POSITION`)
}

func (s *shell) report(err error) {
	switch {
	case errors.Is(err, client.ErrOutcomeUnknown) || err != nil && !errors.Is(err, context.Canceled):
		fmt.Fprintln(s.notes, "Error:", err)
	case err != nil:
		fmt.Fprintln(s.notes, "Cancelled.")
	}
}
