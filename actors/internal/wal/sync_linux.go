package wal

import (
	"errors"
	"os"
	"syscall"
)

// syncData is fsync without the timestamps, which would cost a journal write.
func syncData(file *os.File) error {
	for {
		err := syscall.Fdatasync(int(file.Fd()))
		if err == nil {
			return nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return &os.PathError{Op: "sync", Path: file.Name(), Err: err}
		}
	}
}
