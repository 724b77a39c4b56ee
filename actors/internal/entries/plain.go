package entries

import (
	"errors"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// handleKeys serves a request outside any transaction.
func (m *Machine) handleKeys(sender any, request *messages.KeyRequest) {
	reply := &messages.KeyReply{Id: request.Id}
	var err error
	if request.Writes() {
		err = m.writeKeys(request, reply)
	} else {
		err = m.runKeys((*plainRows)(m), request, reply)
	}
	switch {
	case err == nil:
		m.host.Reply(sender, reply)
	case errors.Is(err, errNeedsOthers):
		m.host.Delegate(sender, request)
	default:
		m.waitOrRefuse(err, sender, request)
	}
}

func (m *Machine) writeKeys(request *messages.KeyRequest, reply *messages.KeyReply) error {
	if repeated, err := m.replay(request.Client, request.Sequence, reply); repeated || err != nil {
		return err
	}
	if m.bringsNewIDs(request) {
		return errNeedsOthers
	}
	j := &m.journal
	defer func() { j.images = reuse(j.images) }()
	err := m.runKeys((*plainRows)(m), request, reply)
	if errors.Is(err, errNeedsWorkspace) {
		reply.Count, reply.Rows = 0, nil
		w := m.newWorkspace(nil)
		if err = m.runKeys(w, request, reply); err == nil {
			j.images, err = m.imagesAlone(w)
		}
	}
	if err != nil {
		return err
	}
	j.receipt.Client, j.receipt.Sequence, j.receipt.SettledBelow = request.Client, request.Sequence, request.SettledBelow
	j.receipt.Count, j.receipt.Rows = reply.Count, reply.Rows
	m.follow(schema.Version(request.Seen))
	reply.Version, err = m.commitAlone(j.images, &j.receipt)
	return err
}

// follow puts the next write after one that its client made on a node whose clock is ahead.
// A client is not trusted to move the clock beyond the lease.
func (m *Machine) follow(seen schema.Version) {
	if seen > m.clock.Last() {
		m.clock.Observe(min(seen, m.host.Ceiling()))
	}
}

// replay fills in the reply to a write that has been applied before.
func (m *Machine) replay(client, sequence uint64, reply *messages.KeyReply) (repeated bool, err error) {
	receipt, err := m.receipts.find(client, sequence)
	if receipt != nil {
		reply.Count, reply.Rows = receipt.count, receipt.rows
	}
	return receipt != nil, err
}

// commitAlone logs writes that concern no other partition. A write that changed nothing
// is logged too, for its receipt: a late repeat of it must not change anything either.
func (m *Machine) commitAlone(images []byte, receipt *messages.Receipt) (version uint64, err error) {
	if err := m.checkGrowth(images); err != nil {
		return 0, err
	}
	record := &m.journal.record
	record.Images, record.Version, record.Receipt = images, uint64(m.clock.Next()), receipt
	m.log(record)
	record.Images = nil
	m.afterCommit()
	return record.Version, nil
}

// imagesAlone returns the writes of a workspace that lives within one call, if they may commit now.
func (m *Machine) imagesAlone(w *workspace) ([]byte, error) {
	if len(w.deriveClaims()) > 0 {
		return nil, errNeedsOthers
	}
	if err := m.certify(w); err != nil {
		return nil, err
	}
	return w.images(), nil
}

// checkGrowth refuses, on a node that is full, a new row or a longer one.
func (m *Machine) checkGrowth(images []byte) error {
	if !m.isFull() {
		return nil
	}
	return m.eachImage(images, func(image image) error {
		if image.kind != messages.Change_PUT {
			return nil
		}
		return image.table.refuseGrowth(image.row)
	})
}

func (t *table) refuseGrowth(row schema.Row) error {
	if t.latest(row, t.probe) && bytesIn(row) <= bytesIn(t.probe) {
		return nil
	}
	return schema.Errorf(schema.CodeOutOfMemory, "the node is at its --memory limit: it takes no write that grows table %s", t.Name)
}

func bytesIn(row schema.Row) (size int) {
	for _, value := range row {
		size += value.MemorySize()
	}
	return size
}

var (
	errNeedsWorkspace = errors.New("the request must see its own writes")
	errNeedsOthers    = errors.New("the request must claim unique values or ids in other partitions")
)

// plainRows reads the latest rows and turns writes straight into images. That serves any request
// for one row, and bulk puts of whole rows; for the rest it fails with errNeedsWorkspace.
type plainRows Machine

func (p *plainRows) get(t *table, key schema.Row) (bool, error) {
	m := (*Machine)(p)
	if len(m.journal.images) > 0 {
		return false, errNeedsWorkspace
	}
	if len(m.holders) > 0 {
		if holder := m.preparedWriterOf(t, m.keyOf(t, key)); holder != nil {
			return false, blockedBy(holder)
		}
	}
	return t.latest(key, t.present), nil
}

func (p *plainRows) put(t *table, row schema.Row) (err error) {
	if t.hasUnique {
		return errNeedsWorkspace
	}
	if err := p.mayWrite(t, row, row); err != nil {
		return err
	}
	p.journal.images, err = t.appendRow(beginImage(p.journal.images, t, messages.Change_PUT), row)
	return err
}

func (p *plainRows) remove(t *table, key schema.Row) error {
	if t.hasUnique {
		return errNeedsWorkspace
	}
	if err := p.mayWrite(t, key, nil); err != nil {
		return err
	}
	p.journal.images = t.PackKey(beginImage(p.journal.images, t, messages.Change_DELETE), key)
	return nil
}

func (p *plainRows) mayWrite(t *table, key, after schema.Row) error {
	for _, holder := range p.holders {
		if holder.guards(t, (*Machine)(p).keyOf(t, key), key, after) {
			return blockedBy(holder)
		}
	}
	return nil
}
