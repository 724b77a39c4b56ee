package flow

import "github.com/troupe-db/troupe/schema"

// Appender builds an operator's output row by row.
type Appender struct {
	*Step
	batch *schema.Batch
}

// NewAppender returns an appender for a step's output.
func NewAppender(step *Step) Appender { return Appender{step, schema.NewBatch(step.Types)} }

// Add casts the values of a row to the output's types, in place, and pushes the batch if that fills it.
func (a Appender) Add(row schema.Row, out Consumer) (err error) {
	for i, value := range row {
		if row[i], err = schema.Cast(value, a.Types[i]); err != nil {
			return err
		}
	}
	if a.batch.AppendRow(row); a.batch.Len < schema.BatchRows && Size(a.batch) < PortionBytes {
		return nil
	}
	return a.Flush(out)
}

// Flush pushes the rows that are waiting.
func (a Appender) Flush(out Consumer) error {
	defer a.Discard()
	return a.Push(a.batch, out)
}

// Discard drops the rows that are waiting.
func (a Appender) Discard() { a.batch.Reset() }
