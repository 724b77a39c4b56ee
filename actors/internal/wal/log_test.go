package wal_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The log", func() {
	var f *folder
	BeforeEach(func() { f = newFolder() })

	It("gives each partition its entries back, over several crashes", func() {
		f.write(0, "a", "b")
		f.write(7, strings.Repeat("x", 3<<20))
		second := reopen(f.image())
		second.write(0, "c")

		third := reopen(second.image())
		Expect(third.partition(0).list).To(Equal([]string{"a", "b", "c"}))
		Expect(third.partition(7)).To(Equal(f.partition(7)))
	})

	It("confirms nothing before its fsync, and serves all that queued with the next one", func() {
		gate := make(chan struct{})
		f.gate.Store(&gate)
		before := f.syncs.Load()
		f.queue(0, "first")
		Eventually(f.syncs.Load).Should(BeNumerically(">", before))
		var last uint64
		for partition := range uint32(100) {
			last = f.queue(partition, "later")
		}
		Expect(f.synced.Load()).To(BeZero())

		gate <- struct{}{}
		gate <- struct{}{}
		f.await(last)
		close(gate)
	})

	It("forgets a partition's checkpoint and entries when they are voided", func() {
		f.write(0, "saved")
		f.compact()
		f.write(0, "divergent")
		f.write(1, "other")
		f.Void(0)
		delete(f.partitions, 0)
		f.write(0, "fresh")
		Expect(reopen(f.image()).partitions).To(Equal(f.partitions))
	})

	It("refuses a folder that another log has open", func() {
		_, err := open(f.dir, true)
		Expect(err).To(MatchError(ContainSubstring("in use by another node")))
	})

	It("keeps what a full disk refused, and writes it when there is room", func() {
		f.write(0, "acknowledged")
		f.full.Store(true)
		refused := f.queue(0, "refused")
		Eventually(f.Err, "5s").Should(MatchError(syscall.ENOSPC))
		last := f.queue(0, "queued")
		Expect(f.synced.Load()).To(BeNumerically("<", refused))
		Expect(reopen(f.image()).partition(0).list).To(ContainElement("acknowledged"))

		f.full.Store(false)
		f.await(last)
		Expect(f.Err()).To(Succeed())
		Expect(reopen(f.image()).partitions).To(Equal(f.partitions))
	})

	Describe("checkpoints", func() {
		It("bound the folder under steady writes", func() {
			for i := range 300 {
				partition := uint32(i % 3)
				f.partition(partition).list = nil // each word overwrites the last
				f.write(partition, strings.Repeat("x", 100))
				if f.Overgrown() {
					f.compact()
				}
			}
			f.close()
			Expect(files(f.dir, "*.checkpoint")).To(HaveLen(3))
			logs := files(f.dir, "*.log")
			Expect(logs).To(HaveLen(1))
			Expect(os.ReadFile(logs[0])).To(WithTransform(func(b []byte) int { return len(b) }, BeNumerically("<", 3000)))
		})

		It("lose nothing in a crash at any step, with writes going on", func() {
			crash := func() { Expect(reopen(f.image()).partitions).To(Equal(f.partitions)) }
			f.write(0, "a", "b")
			f.write(1, "c")
			Expect(f.Rotate()).To(Succeed())
			for _, partition := range f.Laggards() {
				snapshot := f.snapshot(partition)
				next := snapshot.Next
				snapshot.Next = func() ([]byte, bool, error) {
					f.write(partition, "meanwhile")
					crash()
					return next()
				}
				Expect(f.Checkpoint(snapshot)).To(Succeed())
				crash()
			}
			Expect(files(f.dir, "*.log")).To(HaveLen(1))
		})

		It("start when the disk has room again", func() {
			f.write(0, "a")
			f.full.Store(true)
			Expect(f.Rotate()).To(MatchError(syscall.ENOSPC))
			f.full.Store(false)
			f.write(0, "b")
			Expect(f.Laggards()).To(ConsistOf(uint32(0)))
			Expect(reopen(f.image()).partitions).To(Equal(f.partitions))
		})

		It("leave no trace when they fail", func() {
			f.write(0, "a")
			snapshot := f.snapshot(0)
			snapshot.Next = func() ([]byte, bool, error) { return nil, false, errors.New("gone") }
			Expect(f.Checkpoint(snapshot)).To(MatchError("gone"))
			Expect(files(f.dir, "*.checkpoint")).To(BeEmpty())
			Expect(reopen(f.image()).partitions).To(Equal(f.partitions))
		})
	})

	Describe("a torn tail", func() {
		const last = "the last entry"
		tear := func(how func(log []byte, end int) []byte) *folder {
			dir := f.image()
			rewrite(files(dir, "*.log")[0], func(log []byte) []byte {
				end := bytes.Index(log, []byte(last)) + len(last)
				return how(log[:end], end)
			})
			return reopen(dir)
		}
		BeforeEach(func() { f.write(0, "whole", last) })

		It("is dropped wherever the last frame was cut, and the log goes on", func() {
			for missing := 1; missing <= len(last)+16; missing++ {
				torn := tear(func(log []byte, end int) []byte { return log[:end-missing] })
				torn.write(0, "next")
				Expect(reopen(torn.image()).partition(0).list).To(Equal([]string{"whole", "next"}))
			}
		})

		It("is dropped when only the frame's end reached the disk", func() {
			torn := tear(func(log []byte, end int) []byte {
				clear(log[end-len(last)-16 : end-4])
				return log
			})
			Expect(torn.partition(0).list).To(Equal([]string{"whole"}))
		})

		It("takes nothing with it when it is only garbage", func() {
			torn := tear(func(log []byte, _ int) []byte { return append(log, log[8:]...) })
			Expect(torn.partitions).To(Equal(f.partitions))
		})
	})

	Describe("other damage", func() {
		var all []string
		BeforeEach(func() {
			f.write(0, "a", "b")
			f.compact()
			f.write(1, "c")
			Expect(f.Rotate()).To(Succeed())
			f.write(0, "d", "e")
			f.close()
			all = append(files(f.dir, "*.*"), filepath.Join(f.dir, "manifest"))
			Expect(all).To(HaveLen(4))
		})
		expectRefusal := func(path, what string) {
			_, err := open(f.dir, true)
			Expect(err).To(MatchError(ContainSubstring(path)), what)
		}

		It("is refused by the file's name, whichever byte of the data changes", func() {
			for _, path := range all {
				content, err := os.ReadFile(path)
				Expect(err).NotTo(HaveOccurred())
				if path == files(f.dir, "*.log")[1] {
					content = content[:len(content)-12] // the closing frame holds no data
				}
				for offset := range content {
					flip := func(b []byte) []byte { b[offset] ^= 0x10; return b }
					rewrite(path, flip)
					expectRefusal(path, fmt.Sprint("byte ", offset))
					rewrite(path, flip)
				}
			}
			Expect(reopen(f.dir).partitions).To(Equal(f.partitions))
		})

		It("is refused when a file is missing", func() {
			for _, path := range all {
				Expect(os.Rename(path, path+".away")).To(Succeed())
				expectRefusal(path, "missing")
				Expect(os.Rename(path+".away", path)).To(Succeed())
			}
		})

		DescribeTable("is refused when a log file has lost whole frames", func(segment int) {
			path := files(f.dir, "*.log")[segment]
			Expect(os.Truncate(path, 8)).To(Succeed())
			expectRefusal(path, "cut short")
		}, Entry("an older one", 0), Entry("the last one, after a clean stop", 1))

		It("includes a format from a later release", func() {
			rewrite(all[0], func(b []byte) []byte { b[6] = 9; return b })
			expectRefusal("it has format 9", "version")
		})
	})
})
