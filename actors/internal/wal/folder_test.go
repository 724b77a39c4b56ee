package wal_test

import (
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/actors/internal/wal"
)

// words is a partition whose state is a list of words, one for each entry.
type words struct {
	list []string
	last replica.Position
}

func (w *words) Import(chunk []byte) error {
	w.list = append(w.list, string(chunk))
	return nil
}

func (w *words) Restore(at replica.Position) {
	if w.last = at; at == (replica.Position{}) {
		w.list = nil
	}
}

func (w *words) Replay(entry replica.Entry) error {
	w.last = entry.Position
	return w.Import(entry.Records)
}

// folder is a log with the partitions that write to it.
type folder struct {
	*wal.Log
	dir        string
	partitions map[uint32]*words
	synced     atomic.Uint64
	syncs      atomic.Int64
	full       atomic.Bool
	// gate, while it is set, holds up each sync until it yields.
	gate atomic.Pointer[chan struct{}]
}

func open(dir string, resumed bool) (f *folder, err error) {
	f = &folder{dir: dir, partitions: map[uint32]*words{}}
	f.Log, err = wal.Open(wal.Config{
		Dir: dir, Resumed: resumed, CompactBytes: 2000, Sync: f.sync,
		Recover: func(partition uint32) wal.Copy { return f.partition(partition) },
		Synced:  func(_ uint32, ticket uint64) { f.synced.Store(max(ticket, f.synced.Load())) },
	})
	if err == nil {
		DeferCleanup(f.close)
	}
	return f, err
}

func newFolder() *folder {
	f, err := open(GinkgoT().TempDir(), false)
	Expect(err).NotTo(HaveOccurred())
	return f
}

func reopen(dir string) *folder {
	GinkgoHelper()
	f, err := open(dir, true)
	Expect(err).NotTo(HaveOccurred())
	return f
}

func (f *folder) close() {
	if f.Log != nil {
		Expect(f.Close()).To(Succeed())
		f.Log = nil
	}
}

func (f *folder) sync(*os.File) error {
	f.syncs.Add(1)
	if gate := f.gate.Load(); gate != nil {
		<-*gate
	}
	if f.full.Load() {
		return syscall.ENOSPC
	}
	return nil
}

func (f *folder) partition(number uint32) *words {
	if f.partitions[number] == nil {
		f.partitions[number] = &words{}
	}
	return f.partitions[number]
}

func (f *folder) queue(partition uint32, word string) (ticket uint64) {
	w := f.partition(partition)
	entry := replica.Entry{Position: replica.Position{Epoch: 1, Sequence: w.last.Sequence + 1}, Records: []byte(word)}
	Expect(w.Replay(entry)).To(Succeed())
	return f.Write(partition, entry)
}

func (f *folder) await(ticket uint64) {
	GinkgoHelper()
	Eventually(f.synced.Load, "20s", "200us").Should(BeNumerically(">=", ticket))
}

// write logs each word in a frame of its own.
func (f *folder) write(partition uint32, list ...string) {
	GinkgoHelper()
	for _, word := range list {
		f.await(f.queue(partition, word))
	}
}

func (f *folder) snapshot(partition uint32) wal.Snapshot {
	w := f.partition(partition)
	rest := slices.Clone(w.list)
	return wal.Snapshot{Partition: partition, Position: w.last, Ticket: f.Ticket(), Next: func() ([]byte, bool, error) {
		word := rest[0]
		rest = rest[1:]
		return []byte(word), len(rest) == 0, nil
	}}
}

func (f *folder) compact() {
	GinkgoHelper()
	Expect(f.Rotate()).To(Succeed())
	for _, partition := range f.Laggards() {
		Expect(f.Checkpoint(f.snapshot(partition))).To(Succeed())
	}
}

// image copies the folder as a crash would leave it.
func (f *folder) image() string {
	dir := GinkgoT().TempDir()
	Expect(os.CopyFS(dir, os.DirFS(f.dir))).To(Succeed())
	return dir
}

func files(dir, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	Expect(err).NotTo(HaveOccurred())
	return paths
}

func rewrite(path string, change func([]byte) []byte) {
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(path, change(content), 0o600)).To(Succeed())
}
