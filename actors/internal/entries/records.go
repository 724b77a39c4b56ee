package entries

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// What is logged or exported is a byte that says what follows. A record that is too large
// goes in pieces, and takes effect with the last, so a log that ends among them loses it whole.
const (
	wholeRecord = iota + 1
	firstPiece
	middlePiece
	lastPiece
	storeChunk
)

// pieceBytes keeps a logged piece well within a message, and ordinary records whole.
const pieceBytes = 4 * schema.ChangeChunkBytes

// keptBufferBytes is the most that a buffer keeps between requests.
const keptBufferBytes = 64 << 10

// journal holds the buffers that let a plain write be logged without allocating.
type journal struct {
	record  messages.Record
	receipt messages.Receipt
	images  []byte
	encoded []byte
	key     []byte
	row     []byte
	// pieces are those of a record that is still arriving.
	pieces []byte
}

// reuse empties a buffer, and lets go of one that some large request has grown.
func reuse(buffer []byte) []byte {
	if cap(buffer) > keptBufferBytes {
		return nil
	}
	return buffer[:0]
}

// log appends a record of the primary's own making, and applies it.
func (m *Machine) log(record *messages.Record) {
	encoded := encodeRecord(m.journal.encoded, record)
	cut(encoded, m.host.Append)
	m.journal.encoded = reuse(encoded)
	if err := m.apply(record); err != nil {
		panic(schema.Within(err, "partition %d cannot apply its own record", m.partition))
	}
}

func encodeRecord(buffer []byte, record *messages.Record) []byte {
	encoded, _ := proto.MarshalOptions{}.MarshalAppend(append(buffer, wholeRecord), record) // it has no strings to be invalid
	return encoded
}

// cut emits an encoded record whole or in pieces.
func cut(encoded []byte, emit func([]byte)) {
	if len(encoded) <= pieceBytes+1 {
		emit(encoded)
		return
	}
	kind := byte(firstPiece)
	for rest := encoded[1:]; len(rest) > 0; kind = middlePiece {
		size := min(len(rest), pieceBytes)
		if size == len(rest) {
			kind = lastPiece
		}
		emit(slices.Concat([]byte{kind}, rest[:size]))
		rest = rest[size:]
	}
}

// Apply takes the next thing that a primary logged.
func (m *Machine) Apply(logged []byte) error {
	if len(logged) == 0 {
		return errCorrupt("an empty record")
	}
	kind, encoded := logged[0], logged[1:]
	switch kind {
	case wholeRecord:
	case firstPiece:
		m.journal.pieces = slices.Clone(encoded)
		return nil
	case middlePiece:
		m.journal.pieces = append(m.journal.pieces, encoded...)
		return nil
	case lastPiece:
		encoded = append(m.journal.pieces, encoded...)
	default:
		return errCorrupt("a record of an unknown kind")
	}
	m.journal.pieces = nil
	record := &messages.Record{}
	if err := proto.Unmarshal(encoded, record); err != nil {
		return errCorrupt("a malformed record")
	}
	return m.apply(record)
}

func (m *Machine) apply(record *messages.Record) error {
	for _, part := range record.Parts {
		if err := m.apply(part); err != nil {
			return err
		}
	}
	if len(record.Schema) > 0 {
		return m.applySchema(record.Schema)
	}
	if record.Feed != nil {
		return m.applyFeed(record.Feed)
	}
	if r := record.Receipt; r != nil {
		m.receipts.add(r.Client, r.SettledBelow, receipt{sequence: r.Sequence, count: r.Count, rows: r.Rows})
	}
	if p := record.Prepared; p != nil {
		m.clock.Observe(schema.Version(p.Proposed))
		m.prepared[ownerOf(p.Transaction)] = p
	}
	for _, name := range record.Forgotten {
		delete(m.decisions, ownerOf(name))
	}
	if ids := record.Ids; ids != nil {
		m.lastIDs[schema.TableID(ids.Table)] = ids.Last
	}
	images := record.Images
	if record.Ended != nil {
		images = m.applyEnd(record)
	}
	if record.Version == 0 {
		return nil
	}
	m.clock.Observe(schema.Version(record.Version))
	return m.eachImage(images, func(image image) error {
		m.applyImage(image, schema.Version(record.Version))
		return nil
	})
}

// applyEnd returns the images of the transaction that a record ends.
func (m *Machine) applyEnd(record *messages.Record) []byte {
	owner := ownerOf(record.Ended)
	m.receipts.end(record.Ended, record.Version)
	if len(record.Participants) > 0 {
		m.decisions[owner] = &decision{
			name: record.Ended, version: record.Version, participants: record.Participants, waiting: slices.Clone(record.Participants),
		}
	}
	if prepared := m.prepared[owner]; prepared != nil {
		delete(m.prepared, owner)
		return prepared.Images
	}
	return record.Images
}

// applyImage is the one place where a committed change reaches a row.
func (m *Machine) applyImage(image image, version schema.Version) {
	if m.leadership != nil {
		m.recency.note(image, version)
	}
	t := image.table
	if t.lastWrite = max(t.lastWrite, version); t.feed != nil {
		t.noteEvents(image, version)
	}
	switch {
	case image.kind == messages.Change_TRUNCATE:
		if t.rows.Clear(version); t.usage != nil {
			t.usage = newUsage()
		}
	case image.kind == messages.Change_PUT && t.Deadline(image.row) > version:
		t.rows.Put(image.row, version)
		t.noteUse(image.row)
	default:
		t.noteRemoval(image.row)
		t.rows.Delete(image.row, version)
	}
}

// image is one change to one row, or the truncation of a table.
type image struct {
	table *table
	kind  messages.Change_Kind
	// row is unpacked in the table's scratch space; a DELETE sets only the key.
	row    schema.Row
	packed []byte
}

// imageHeadBytes is the usual size of an image's head.
const imageHeadBytes = 3

// beginImage appends the head of an image, which its packed row must follow.
func beginImage(images []byte, t *table, kind messages.Change_Kind) []byte {
	return append(binary.AppendUvarint(images, uint64(t.ID)), byte(kind))
}

func (m *Machine) eachImage(images []byte, visit func(image) error) (err error) {
	var t *table
	for len(images) > 0 && err == nil {
		id, size := binary.Uvarint(images)
		if t == nil || t.ID != schema.TableID(id) {
			t = m.tables[schema.TableID(id)]
		}
		if size <= 0 || size == len(images) || t == nil {
			return errCorrupt("a row of no known table")
		}
		next := image{table: t, kind: messages.Change_Kind(images[size]), row: t.incoming}
		images = images[size+1:]
		if next.kind != messages.Change_TRUNCATE {
			rest, err := t.Unpack(images, next.row, nil)
			if err != nil {
				return err
			}
			next.packed, images = images[:len(images)-len(rest)], rest
		}
		err = visit(next)
	}
	return err
}

func errCorrupt(what string) error {
	return schema.Errorf(schema.CodeCorrupt, "a partition's log holds %s", what)
}
