package fragment

import (
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// survey is the Task that counts and samples a table's rows. One survey visits several partitions.
type survey struct {
	node    *Node
	request *messages.MeasureTable
	asker   *actor.PID

	mutex    sync.Mutex
	unheard  int
	measured *messages.TableMeasured
}

func (n *Node) measure(request *messages.MeasureTable, asker *actor.PID) {
	s := &survey{node: n, request: request, asker: asker, unheard: len(request.Partitions), measured: &messages.TableMeasured{}}
	for _, partition := range request.Partitions {
		n.config.Partitions.Submit(int(partition), s)
	}
}

func (s *survey) Brief() bool { return s.request.Sample == 0 }

func (s *survey) Run(partition Partition) {
	machine, err := partition.Entries()
	if err != nil {
		s.Fail(err)
		return
	}
	table := machine.Store().Table(schema.TableID(s.request.Table))
	if table == nil || table.Definition().Version != s.request.TableVersion {
		s.Fail(schema.CodeSchemaChanged)
		return
	}
	sample := table.Sample(int(s.request.Sample))
	for _, row := range sample {
		for i, value := range row {
			if value.Kind().IsBytes() {
				row[i] = schema.IntValue(int64(value.Hash()))
			}
		}
	}
	s.report(func(total *messages.TableMeasured) {
		total.Rows += uint64(table.Len())
		total.Writes += table.Writes()
		total.Sample = append(total.Sample, EncodeRows(sample)...)
	})
}

func (s *survey) Fail(err error) {
	s.report(func(total *messages.TableMeasured) { total.Error = messages.FromError(err) })
}

func (s *survey) report(add func(*messages.TableMeasured)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	add(s.measured)
	if s.unheard--; s.unheard == 0 {
		s.node.reply(s.asker, s.measured)
	}
}
