package flow

import "github.com/troupe-db/troupe/schema"

// PortionBytes bounds the strings in a batch that is about to be copied. Rows may share
// one long string until then, so a batch of ordinary length could grow to gigabytes.
const PortionBytes = 1 << 20

// portionValues bounds rows times columns, so that a batch with thousands of columns still fits a frame.
const portionValues = 1 << 20

// Portioner cuts batches into ones of at most Rows rows, and of about Bytes bytes of strings at most.
type Portioner struct {
	Rows, Bytes int
	Out         Consumer
	slicer      Slicer
}

// Consume implements Consumer.
func (p *Portioner) Consume(batch *schema.Batch) error { return p.cut(batch, 0, batch.Len) }

func (p *Portioner) cut(batch *schema.Batch, first, end int) error {
	rows := end - first
	if rows == 1 || rows <= p.Rows && rows*len(batch.Columns) <= portionValues && StringBytes(batch, first, end) <= p.Bytes {
		return p.Out.Consume(p.slicer.Range(batch, first, end))
	}
	middle := (first + end) / 2
	if err := p.cut(batch, first, middle); err != nil {
		return err
	}
	return p.cut(batch, middle, end)
}

// StringBytes is at least the length of all the strings in some rows. Huge decimals count, since they travel as digits.
func StringBytes(batch *schema.Batch, first, end int) (bytes int) {
	for _, v := range batch.Columns {
		switch {
		case v.IsHuge():
			bytes += schema.MaxDecimalDigits * (end - first)
		case v.IsCoded():
			longest := uint32(0)
			for _, span := range v.Spans {
				longest = max(longest, span.Len)
			}
			bytes += int(longest) * (end - first)
		case v.Type.Kind.IsBytes():
			for _, span := range v.Spans[first:end] {
				bytes += int(span.Len)
			}
		}
	}
	return bytes
}

// Portioned makes an operator's batches safe to copy.
func Portioned(input Operator) Operator {
	return &portioned{input: input, portioner: Portioner{Rows: schema.BatchRows, Bytes: PortionBytes}}
}

type portioned struct {
	input     Operator
	portioner Portioner
}

func (p *portioned) Produce(out Consumer) error {
	p.portioner.Out = out
	return p.input.Produce(&p.portioner)
}

func (p *portioned) Sift(column uint32, sieve *Sieve) bool { return Sift(p.input, column, sieve) }
