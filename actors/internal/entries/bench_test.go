package entries_test

import (
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
)

func benchmarkKeys(b *testing.B, operation messages.KeyRequest_Operation, rowsInRequest int) {
	gomega.RegisterTestingT(b)
	r := newRig(`CREATE TABLE t (k BIGINT PRIMARY KEY, v VARCHAR)`)
	machine, value := r.quiet(), strings.Repeat("v", 100)
	requests := make([]*messages.KeyRequest, 10_000/rowsInRequest)
	for i := range requests {
		rows := make([]row, rowsInRequest)
		for j := range rows {
			rows[j] = row{i*rowsInRequest + j, value}
		}
		requests[i] = r.request(messages.KeyRequest_PUT, rows...)
		machine.Handle(nil, requests[i])
		requests[i].Operation = operation
	}
	b.ReportAllocs()
	for sequence := r.sequence + 1; b.Loop(); sequence++ {
		request := requests[sequence%uint64(len(requests))]
		request.Sequence, request.SettledBelow = sequence, sequence
		machine.Handle(nil, request)
	}
}

func BenchmarkGet(b *testing.B)     { benchmarkKeys(b, messages.KeyRequest_GET, 1) }
func BenchmarkPut(b *testing.B)     { benchmarkKeys(b, messages.KeyRequest_PUT, 1) }
func BenchmarkPut1000(b *testing.B) { benchmarkKeys(b, messages.KeyRequest_PUT, 1000) }
