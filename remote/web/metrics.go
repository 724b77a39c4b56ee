package web

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/troupe-db/troupe/actors"
	"github.com/troupe-db/troupe/actors/metrics"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/internal/pages"
	"github.com/troupe-db/troupe/schema"
)

const (
	followersQuery    = "SELECT _key, slot, lag_seconds, lag_bytes, updated_at FROM follow.positions"
	followersPatience = 2 * time.Second
)

// scrape is the metrics of one request.
type scrape []prometheus.Metric

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	var all scrape
	all.addRequests(s.config.Node)
	all.addMemory(s.config.Node)
	all.addCluster(s.config.Node.Placement.Map(), s.config.Node.Placement.Self())
	if s.config.Node.Placement.Catalog().TableNamed("follow", "positions") != nil {
		ctx, cancel := context.WithTimeout(r.Context(), followersPatience)
		defer cancel()
		// The rest matters most just when the cluster cannot answer a query.
		if err := s.run(ctx, question{Text: followersQuery}, all.addFollowers); err != nil {
			s.config.Logger.Debug("the metrics leave out the followers", "error", err)
		}
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(&all, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}).ServeHTTP(w, r)
}

func (s *scrape) addRequests(node *actors.Node) {
	requests, storage := node.Requests(), node.Storage()
	const received = "Requests by key that this node's partitions have received."
	s.counter("key_requests_total", received, storage.Reads, prometheus.Labels{"operation": "read"})
	s.counter("key_requests_total", received, storage.Writes, prometheus.Labels{"operation": "write"})
	s.counter("failed_statements_total", "Statements that ended in an error.", requests.Failed.Load(), nil)
	s.counter("slow_statements_total", "Statements in the slow-query log.", requests.Slow.Load(), nil)
	s.gauge("mailbox_messages", "Messages that wait for this node's partitions.", float64(storage.Queued), nil)
	s.gauge("replication_lag_entries", "The most log entries by which a backup is behind a primary on this node.", float64(storage.Lag), nil)
	for operation, latency := range requests.ByOperation() {
		s.histogram("request_seconds", "The time to answer: every statement, and a sample of reads and writes by key.",
			latency, prometheus.Labels{"operation": operation})
	}
}

func (s *scrape) addMemory(node *actors.Node) {
	storage, work := node.Storage(), node.Work()
	s.gauge("data_bytes", "Memory that this node's data takes.", float64(storage.Bytes), nil)
	s.gauge("data_limit_bytes", "The size at which the data may no longer grow.", float64(storage.Limit), nil)
	s.gauge("open_queries", "Queries that hold anything on this node.", float64(work.Open), nil)
	s.gauge("query_bytes", "Working memory of those queries.", float64(work.Bytes), nil)
	s.counter("spilled_bytes_total", "Bytes that queries have spilled to disk.", work.Spilled, nil)

	tables := map[[2]string]metrics.TableSize{}
	for _, size := range node.TableSizes() {
		name := [2]string{size.Schema, size.Table}
		sum := tables[name]
		if sum.Bytes += size.Bytes; size.Primary {
			sum.Rows += size.Rows
		}
		tables[name] = sum
	}
	for name, sum := range tables {
		labels := prometheus.Labels{"schema": name[0], "table": name[1]}
		s.gauge("table_bytes", "Memory that a table takes on this node, with its indexes and backups.", float64(sum.Bytes), labels)
		s.gauge("table_rows", "Rows of a table in this node's primary copies.", float64(sum.Rows), labels)
	}
}

func (s *scrape) addCluster(cluster *messages.ClusterMap, self string) {
	nodes := map[string]float64{"up": 0, "down": 0, "stopping": 0, "draining": 0}
	for _, member := range cluster.Members {
		nodes[member.Condition()]++
	}
	for state, count := range nodes {
		s.gauge("cluster_nodes", "The cluster's nodes, as this one sees them.", count, prometheus.Labels{"state": state})
	}
	var lost, moving, primaries float64
	for _, partition := range cluster.Partitions {
		if partition.Lost() {
			lost++
		} else if !partition.Settled() {
			moving++
		}
		if partition.Primary == self {
			primaries++
		}
	}
	s.gauge("lost_partitions", "Partitions with no copy on a running node.", lost, nil)
	s.gauge("moving_partitions", "Partitions whose copies are not yet all in place.", moving, nil)
	s.gauge("primary_partitions", "Partitions that this node serves.", primaries, nil)
}

func (s *scrape) addFollowers(page *messages.Page) error {
	return new(pages.Reader).EachRow(page, func(row schema.Row) error {
		labels := prometheus.Labels{"source": row[0].Clone().String(), "slot": row[1].Clone().String()}
		s.gauge("follower_lag_seconds", "How long after its commit in PostgreSQL the last transaction was applied.", row[2].Float(), labels)
		s.gauge("follower_lag_bytes", "PostgreSQL's log that a follower has yet to apply.", float64(row[3].Int()), labels)
		s.gauge("follower_updated_timestamp_seconds", "When a follower last reported.", float64(row[4].Time().Unix()), labels)
		return nil
	})
}

func describe(name, help string, labels prometheus.Labels) *prometheus.Desc {
	return prometheus.NewDesc("troupe_"+name, help, nil, labels)
}

// add drops a metric that Prometheus cannot take, such as one whose label is not UTF-8.
func (s *scrape) add(metric prometheus.Metric, err error) {
	if err == nil {
		*s = append(*s, metric)
	}
}

func (s *scrape) gauge(name, help string, value float64, labels prometheus.Labels) {
	s.add(prometheus.NewConstMetric(describe(name, help, labels), prometheus.GaugeValue, value))
}

func (s *scrape) counter(name, help string, value int64, labels prometheus.Labels) {
	s.add(prometheus.NewConstMetric(describe(name, help, labels), prometheus.CounterValue, float64(value)))
}

func (s *scrape) histogram(name, help string, latency *metrics.Latency, labels prometheus.Labels) {
	count, upTo := uint64(0), map[float64]uint64{}
	for bucket := range metrics.Buckets {
		if count += uint64(latency.Count(bucket)); bucket < metrics.Buckets-1 {
			upTo[metrics.Bound(bucket).Seconds()] = count
		}
	}
	s.add(prometheus.NewConstHistogram(describe(name, help, labels), count, latency.Total().Seconds(), upTo))
}

// Describe implements [prometheus.Collector]. It names nothing, since the tables come and go.
func (*scrape) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (s *scrape) Collect(into chan<- prometheus.Metric) {
	for _, metric := range *s {
		into <- metric
	}
}
