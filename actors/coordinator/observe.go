package coordinator

import (
	"time"

	"github.com/troupe-db/troupe/actors/metrics"
	"github.com/troupe-db/troupe/schema"
)

// Partitions describes this node's copies of partitions.
type Partitions interface {
	Storage() metrics.Storage
	TableSizes() []metrics.TableSize
}

// record notes a call that has just ended: in the history, the metrics and, if it was slow, the log.
func (c *call) record(scanned uint64, err error) {
	config, took := &c.service.config, time.Since(c.started)
	c.service.history.add(c, took, scanned, err)
	config.Requests.Statements.Observe(took)
	if err != nil {
		config.Requests.Failed.Add(1)
	}
	if config.SlowQuery > 0 && took >= config.SlowQuery {
		config.Requests.Slow.Add(1)
		config.Logger.Warn("slow query", "time", took, "scanned", scanned, "failed", err != nil,
			"user", c.connection.caller.Name(), "schema", c.source.schema, "query", shownText(c.source.text))
	}
}

// metricRows is this node's part of SYS.NODE_METRICS.
func (s *Service) metricRows() []schema.Row {
	work, storage := s.config.Fragments.Work(), s.config.Partitions.Storage()
	return []schema.Row{row(s.config.Placement.Self(), s.OpenStatements(), work.Open, work.Bytes, s.plans.byShape.Len(),
		storage.Reads, storage.Writes, storage.Bytes, storage.Limit, storage.Queued, storage.Lag, work.Spilled)}
}

// latencyRows is this node's part of SYS.LATENCIES.
func (s *Service) latencyRows() (rows []schema.Row) {
	for operation, latency := range s.config.Requests.ByOperation() {
		for bucket := range metrics.Buckets {
			if count := latency.Count(bucket); count > 0 {
				rows = append(rows, row(s.config.Placement.Self(), operation, metrics.Bound(bucket), count))
			}
		}
	}
	return rows
}

// sizeRows is this node's part of SYS.TABLE_SIZES.
func (s *Service) sizeRows() (rows []schema.Row) {
	for _, size := range s.config.Partitions.TableSizes() {
		rows = append(rows, row(size.Schema, size.Table, size.Partition, s.config.Placement.Self(), size.Primary, size.Rows, size.Bytes))
	}
	return rows
}
