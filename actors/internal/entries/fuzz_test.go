package entries_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

func fuzzedRig(t testing.TB) *rig {
	RegisterTestingT(t)
	return newRig("CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), price DECIMAL(30, 2), day DATE, extra JSON)")
}

// FuzzRecords gives a copy a record of the log or a chunk of a checkpoint.
func FuzzRecords(f *testing.F) {
	source := fuzzedRig(f)
	Expect(source.put(row{1, "kiwi", 3}, row{2, "fig"})).To(Succeed())
	Expect(source.do(messages.KeyRequest_DELETE, row{2})).To(Equal(1))
	for _, record := range source.logged {
		f.Add(record)
	}
	export := source.Export()
	defer export.Close()
	for last := false; !last; {
		var chunk []byte
		chunk, last = export.Next()
		f.Add(slices.Clone(chunk))
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		backup := source.newCopy()
		if err := backup.Apply(source.logged[0]); err != nil {
			t.Fatal(err)
		}
		if err := backup.Import(record); schema.CodeOf(err) == schema.CodeInternal {
			t.Fatal(err)
		}
	})
}

// FuzzRows sends a primary a client's packed rows. Whatever it accepts, its backup must too.
func FuzzRows(f *testing.F) {
	f.Add(int32(messages.KeyRequest_PUT), fuzzedRig(f).pack(row{1, "kiwi", 3, "2020-01-02", "{}"}, row{2, nil}))
	f.Add(int32(messages.KeyRequest_PUT), []byte("\x01\a0000000X")) // The key is a REAL past that type's range.
	f.Fuzz(func(t *testing.T, operation int32, rows []byte) {
		r := fuzzedRig(t)
		request := r.request(messages.KeyRequest_Operation(operation))
		request.Rows = rows
		r.send(request)
		r.failOver()
	})
}
