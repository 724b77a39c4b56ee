package wal

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/troupe-db/troupe/actors/internal/replica"
)

// FuzzSegment reads a file that has one sound frame around the payload, and then the tail.
func FuzzSegment(f *testing.F) {
	payload := record{3, replica.Entry{Position: replica.Position{Epoch: 1, Sequence: 2}, Records: []byte("put")}}.appendTo(nil)
	framed := func(payload []byte, offset int) []byte {
		return finishFrame(append(newFrame(nil), payload...), int64(offset))
	}
	f.Add(payload, framed(payload, fileHeaderSize+frameHeaderSize+len(payload)))
	path := filepath.Join(f.TempDir(), "segment")
	f.Fuzz(func(t *testing.T, payload, tail []byte) {
		if err := os.WriteFile(path, bytes.Join([][]byte{fileHeader(), framed(payload, fileHeaderSize), tail}, nil), 0o600); err != nil {
			t.Fatal(err)
		}
		frames, err := openFrames(path)
		if err != nil {
			t.Fatal(err)
		}
		defer frames.close()
		read, err := frames.next()
		if err != nil || !bytes.Equal(read, payload) {
			t.Fatalf("the sound frame was read as %q: %v", read, err)
		}
		for ; err == nil; read, err = frames.next() {
			for len(read) > 0 {
				_, read, _ = cutRecord(read)
			}
		}
		frames.endsTorn()
	})
}
