package coordinator

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// clause is a piece of SQL, with an argument for each ? in it.
type clause struct {
	text      string
	arguments []schema.Value
}

// entryQuery is a query for a cache's entries, as the parts of the SELECT that means the same.
type entryQuery struct {
	table     *schema.Table
	functions schema.Functions
	// The result has the table's columns, and then the extras.
	columns, extras []clause
	hint            string
	conditions      []clause
	order           []clause
}

// runEntryQuery runs any kind of command that yields entries.
func (s *statement) runEntryQuery(table *schema.Table, catalog *schema.Catalog) error {
	text, err := s.translate(table)
	if err != nil {
		return err
	}
	return inCondition(s.runText(text, catalog))
}

// translate writes a command that yields entries as SQL, and makes that text's arguments the call's.
func (c *call) translate(table *schema.Table) (source, error) {
	command, text := c.request.Command, c.source
	if table.Version != command.TableVersion {
		return text, staleCommand{schema.Errorf(schema.CodeSchemaChanged, "the definition of %s has changed", table.QualifiedName())}
	}
	query := &entryQuery{table: table, functions: c.service.config.Functions}
	if err := query.addKind(command); err != nil {
		return text, err
	}
	if err := query.addScan(command, c.request.Parameters); err != nil {
		return text, err
	}
	whole := query.statement(command)
	c.arguments = whole.arguments
	text.text, text.types, text.unhide = whole.text, signature(whole.arguments), table.ID
	return text, nil
}

// addKind adds what sets a kind of query apart from a scan.
func (q *entryQuery) addKind(command *messages.TableCommand) error {
	switch command.Action {
	case messages.TableCommand_SCAN:
		return nil
	case messages.TableCommand_INDEX:
		return q.addIndex(command)
	case messages.TableCommand_TEXT:
		return q.addText(string(command.Text))
	default:
		return schema.Errorf(schema.CodeProtocol, "there is no command %s", command.Action)
	}
}

// addScan adds what all kinds of query have.
func (q *entryQuery) addScan(command *messages.TableCommand, parameters []byte) error {
	if err := q.addColumns(command.Columns); err != nil {
		return err
	}
	if err := q.addWhere(command.Where, parameters); err != nil {
		return err
	}
	if err := q.addCall(&q.conditions, command.Filter); err != nil {
		return err
	}
	return q.addCall(&q.extras, command.Transformer)
}

func (q *entryQuery) addColumns(ids []uint32) error {
	if len(ids) == 0 {
		q.columns = q.allColumns()
	}
	for _, id := range ids {
		column := q.table.Column(schema.ColumnID(id))
		if column == nil {
			return schema.Errorf(schema.CodeUnknownColumn, "a field of %s that was asked for has been dropped", q.table.Name)
		}
		q.columns = append(q.columns, clause{text: quote(column.Name)})
	}
	return nil
}

func (q *entryQuery) allColumns() (columns []clause) {
	for _, column := range q.table.Columns {
		columns = append(columns, clause{text: quote(column.Name)})
	}
	return columns
}

// addWhere puts the user's own text on lines of its own, from the second.
func (q *entryQuery) addWhere(condition string, parameters []byte) error {
	if condition == "" {
		return nil
	}
	source, err := lex.OutlineOf(condition)
	if err != nil {
		return err
	}
	arguments, err := schema.ReadArguments(nil, parameters)
	if err == nil && len(arguments) != source.Parameters {
		err = schema.Errorf(schema.CodeParameterCount, "the number of arguments is %d, but the condition takes %d", len(arguments), source.Parameters)
	}
	q.conditions = append(q.conditions, clause{"(\n" + condition + "\n)", arguments})
	return err
}

// addCall adds to a list the call, if there is one, of a function of the entry.
func (q *entryQuery) addCall(list *[]clause, call *messages.FunctionCall) error {
	if call == nil {
		return nil
	}
	function, err := q.functions.Find(call.Name)
	if err != nil {
		return err
	}
	arguments, err := schema.ReadArguments(nil, call.Arguments)
	switch {
	case err != nil:
		return err
	case !function.OfEntry:
		return schema.Errorf(schema.CodeUnknownFunction, "%s is no function of an entry; call it in a Where", call.Name)
	case len(arguments) != len(function.Parameters):
		return schema.Errorf(schema.CodeParameterCount, "the number of arguments is %d, but %s takes %d", len(arguments), call.Name, len(function.Parameters))
	}
	operands := slices.Concat(placeholders(schema.StringValue(string(q.table.Encode()))), q.allColumns(), placeholders(arguments...))
	*list = append(*list, joined(quote(function.Name)+"(", operands, ", ", ")"))
	return nil
}

// functionsFor keeps functions of entries for the texts that an entryQuery writes.
func (s *Service) functionsFor(text source) schema.Functions {
	functions := maps.Clone(s.config.Functions)
	maps.DeleteFunc(functions, func(_ string, function *schema.Function) bool { return function.OfEntry && text.unhide == 0 })
	return functions
}

func (q *entryQuery) statement(command *messages.TableCommand) clause {
	parts := []clause{
		joined("SELECT ", slices.Concat(q.columns, q.extras), ", ", " FROM "+qualified(q.table)+q.hint),
		joined(" WHERE ", q.conditions, " AND ", ""),
		joined(" ORDER BY ", q.order, ", ", ""),
	}
	if command.Limit > 0 {
		parts = append(parts, clause{text: fmt.Sprintf(" LIMIT %d", min(command.Limit, math.MaxInt64))})
	}
	if command.Explain {
		return joined("EXPLAIN ", parts, "", "")
	}
	return joined("", parts, "", "")
}

func placeholders(values ...schema.Value) []clause {
	clauses := make([]clause, len(values))
	for i := range values {
		clauses[i] = clause{"?", values[i : i+1]}
	}
	return clauses
}

// joined is empty if there are no parts.
func joined(before string, parts []clause, between, after string) (whole clause) {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i], whole.arguments = part.text, append(whole.arguments, part.arguments...)
	}
	if len(parts) > 0 {
		whole.text = before + strings.Join(texts, between) + after
	}
	return whole
}
