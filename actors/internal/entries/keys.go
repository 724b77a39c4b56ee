package entries

import (
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// rowSet is what operations by key work on: the partition itself, or a transaction's picture of it.
// Rows are by position. Any method may fail with a *blocked.
type rowSet interface {
	// get reads the row that has key's key columns into the table's present row.
	get(t *table, key schema.Row) (found bool, err error)
	// put writes a whole row that has passed the table's checks.
	put(t *table, row schema.Row) error
	remove(t *table, key schema.Row) error
}

// runKeys carries out a request on each of its rows in turn.
func (m *Machine) runKeys(rows rowSet, request *messages.KeyRequest, reply *messages.KeyReply) error {
	t, err := m.userTableAt(request.Table, request.TableVersion)
	if err != nil {
		return err
	}
	if request.Operation < messages.KeyRequest_GET || request.Operation > messages.KeyRequest_INSERT {
		return schema.Errorf(schema.CodeProtocol, "unknown key operation %d", request.Operation)
	}
	if request.Ttl != 0 && t.Expiry == 0 {
		return schema.Errorf(schema.CodeSchemaChanged, "table %s does not allow expiry yet", t.Name)
	}
	for rest := request.Rows; len(rest) > 0; {
		if rest, err = m.unpack(t, rest); err != nil {
			return err
		}
		if t.Expiry != 0 && request.Writes() {
			t.stamp(time.Duration(request.Ttl))
		}
		if err := t.operate(rows, request, reply); err != nil {
			return err
		}
	}
	return nil
}

// unpack reads the first row of a request into the table's incoming row.
func (m *Machine) unpack(t *table, packed []byte) (rest []byte, err error) {
	if rest, err = t.Unpack(packed, t.incoming, t.named); err != nil {
		return nil, err
	}
	if home := t.Partition(t.incoming, m.partitions); home != int(m.partition) {
		return nil, schema.Errorf(schema.CodeProtocol, "a row of partition %d was sent to partition %d", home, m.partition)
	}
	return rest, nil
}

// operate carries out a request on the incoming row.
func (t *table) operate(rows rowSet, request *messages.KeyRequest, reply *messages.KeyReply) error {
	operation := request.Operation
	if operation == messages.KeyRequest_PUT && t.allNamed() {
		reply.Count++
		return t.write(rows, false)
	}
	found, err := rows.get(t, t.incoming)
	if err != nil {
		return err
	}
	t.noteUse(t.incoming)
	if found && (operation == messages.KeyRequest_GET || operation == messages.KeyRequest_GET_AND_PUT) {
		if reply.Rows, err = t.appendPresent(reply.Rows); err != nil {
			return err
		}
	}
	applies, err := t.applies(request, found)
	if !applies {
		return err
	}
	reply.Count++
	switch operation {
	case messages.KeyRequest_GET, messages.KeyRequest_CONTAINS:
		return nil
	case messages.KeyRequest_DELETE:
		return rows.remove(t, t.incoming)
	}
	return t.write(rows, found)
}

// appendPresent adds the present row to a reply. Guessing that it is as long as the last reply makes that one allocation.
func (t *table) appendPresent(rows []byte) ([]byte, error) {
	const slack, most = 16, 1024
	if rows == nil {
		rows = make([]byte, 0, min(t.replyBytes, most)+slack)
	}
	rows = t.Pack(rows, t.present)
	if t.replyBytes = len(rows); len(rows) > schema.MaxReplyBytes {
		return nil, errReplyTooLarge()
	}
	return rows, nil
}

func errReplyTooLarge() error {
	return schema.Errorf(schema.CodeLimit, "the entries asked of one partition exceed the limit of %d MiB", schema.MaxReplyBytes>>20)
}

// applies reports whether the request's condition holds for a row that is present, or not.
func (t *table) applies(request *messages.KeyRequest, found bool) (bool, error) {
	switch request.Operation {
	case messages.KeyRequest_PUT, messages.KeyRequest_GET_AND_PUT:
		return true, nil
	case messages.KeyRequest_PUT_IF_ABSENT:
		return !found, nil
	case messages.KeyRequest_INSERT:
		if found {
			return false, t.errDuplicateKey(t.incoming)
		}
		return true, nil
	case messages.KeyRequest_COMPARE_AND_SWAP:
		if found {
			return t.presentMatches(request.Expected)
		}
	}
	return found, nil
}

// presentMatches compares the present row with the columns that a packed row names.
func (t *table) presentMatches(expected []byte) (bool, error) {
	for {
		column, value, rest, err := schema.ReadField(expected)
		if err != nil || column == 0 {
			return err == nil, err
		}
		position := t.Position(column)
		if position < 0 {
			return false, schema.Errorf(schema.CodeSchemaChanged, "table %s has no column with id %d", t.Name, column)
		}
		// A value that the column cannot hold is not the one that it holds.
		if value, err = t.Columns[position].Convert(value); err != nil || !schema.Equal(value, t.present[position]) {
			return false, nil
		}
		expected = rest
	}
}

// write completes the incoming row from the present one or from defaults, checks it, and puts it.
func (t *table) write(rows rowSet, present bool) (err error) {
	for position, named := range t.named {
		switch {
		case named:
		case present:
			t.incoming[position] = t.present[position]
		default:
			if t.incoming[position], err = t.rules.defaultOf(position); err != nil {
				return err
			}
		}
	}
	if err := t.rules.check(t.incoming); err != nil {
		return err
	}
	return rows.put(t, t.incoming)
}

// appendRow packs a whole row, which the columns that its writer did not name may have made too large.
func (t *table) appendRow(dst []byte, row schema.Row) ([]byte, error) {
	start := len(dst)
	if dst = t.Pack(dst, row); len(dst)-start > schema.MaxEntryBytes {
		return nil, schema.ErrEntryTooLarge(len(dst) - start)
	}
	return dst, nil
}
