package wal

import (
	"errors"
	"os"
)

// zeroAheadBytes is how far a log file is filled ahead of small frames. Syncing
// an overwrite is cheaper than syncing an append, which changes metadata too.
const zeroAheadBytes = 256 << 10

// frameWriter adds frames to a file.
type frameWriter struct {
	file *os.File
	sync func(*os.File) error
	// end is where the next frame goes, and zeroed how far the file is filled.
	end, zeroed int64
}

func (l *Log) create(name string) (*frameWriter, error) {
	file, err := os.OpenFile(l.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	if _, err := file.Write(fileHeader()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &frameWriter{file: file, sync: l.config.Sync, end: int64(fileHeaderSize)}, nil
}

// reopen continues a file after its last whole frame. What a killed process
// wrote may still be only in the kernel's cache, so the file is synced.
func (l *Log) reopen(name string, end int64) (*frameWriter, error) {
	file, err := os.OpenFile(l.path(name), os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	w := &frameWriter{file: file, sync: l.config.Sync, end: end}
	if err := w.cut(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return w, nil
}

func (w *frameWriter) write(frame []byte) error {
	if _, err := w.file.WriteAt(finishFrame(frame, w.end), w.end); err != nil {
		return err
	}
	w.end += int64(len(frame))
	return nil
}

// commit writes a frame and syncs it. After a failure the next frame takes its
// place: a failed fsync may have dropped the pages, so they are written again.
func (w *frameWriter) commit(frame []byte) error {
	start := w.end
	err := w.write(frame)
	if err == nil && w.end >= w.zeroed && len(frame) < zeroAheadBytes/8 {
		// Only a saving, so a disk too full for it is no failure.
		written, _ := w.file.WriteAt(make([]byte, zeroAheadBytes), w.end)
		w.zeroed = w.end + int64(written)
	}
	if err == nil {
		err = w.sync(w.file)
	}
	if err != nil {
		w.end = start
	}
	return err
}

// cut makes the file end with its last frame, and syncs it.
func (w *frameWriter) cut() error {
	if err := w.file.Truncate(w.end); err != nil {
		return err
	}
	w.zeroed = w.end
	return w.sync(w.file)
}

func (w *frameWriter) syncAndClose() error {
	return errors.Join(w.cut(), w.file.Close())
}
