package wal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Config describes a [Log].
type Config struct {
	Dir string
	// Resumed says that Dir has been used before, so that an empty one is damage.
	Resumed bool
	// Recover returns the copy into which a partition is read back. It is
	// called once for each partition on disk, on the goroutine that calls Open.
	Recover func(partition uint32) Copy
	// Synced tells a partition that has written that the disk holds all up to a ticket.
	Synced func(partition uint32, ticket uint64)
	// Sync makes a file's data durable. Nil means fsync.
	Sync func(*os.File) error
	// CompactBytes is the least size at which the log is worth replacing with
	// checkpoints. Zero means 64 MiB.
	CompactBytes int64
}

const defaultCompactBytes = 64 << 20

// Open locks a folder, reads back all that it holds, and starts to log. It
// drops a torn tail, and refuses any other damage with a [DamageError].
func Open(config Config) (*Log, error) {
	if config.Sync == nil {
		config.Sync = syncData
	}
	if config.CompactBytes == 0 {
		config.CompactBytes = defaultCompactBytes
	}
	l := &Log{
		config:  config,
		pending: batch{frame: newFrame(nil)},
		latest:  map[uint32]uint64{},
		wake:    make(chan struct{}, 1),
		closing: make(chan struct{}),
		closed:  make(chan struct{}),
	}
	if err := l.lockFolder(); err != nil {
		return nil, err
	}
	if err := l.load(); err != nil {
		return nil, errors.Join(err, l.unlockFolder())
	}
	go l.run()
	return l, nil
}

func (l *Log) lockFolder() (err error) {
	if err := os.MkdirAll(l.config.Dir, 0o700); err != nil {
		return err
	}
	l.lock = flock.New(l.path("lock"))
	if locked, err := l.lock.TryLock(); err != nil {
		return fmt.Errorf("locking %s: %w", l.config.Dir, err)
	} else if !locked {
		return fmt.Errorf("the data folder %s is in use by another node", l.config.Dir)
	}
	if l.folder, err = os.Open(l.config.Dir); err != nil {
		return errors.Join(err, l.lock.Close())
	}
	return nil
}

func (l *Log) unlockFolder() error {
	return errors.Join(l.folder.Close(), l.lock.Close())
}

func (l *Log) load() error {
	m, err := readManifest(l.path(manifestName))
	if errors.Is(err, fs.ErrNotExist) && !l.config.Resumed {
		return l.initialize()
	}
	if err != nil {
		return &DamageError{l.path(manifestName), err}
	}
	l.manifest.Store(m)
	end, err := l.recover(m)
	if err != nil {
		return err
	}
	l.synced, l.pending.after = l.ticket, l.ticket
	names, err := l.folder.Readdirnames(0)
	if err != nil {
		return err
	}
	if err := l.removeUnnamed(names); err != nil {
		return err
	}
	l.segment, err = l.reopen(segmentName(m.lastSegment()), end)
	return err
}

func (l *Log) initialize() error {
	parent, err := os.Open(filepath.Dir(l.config.Dir))
	if err != nil {
		return err
	}
	if err := errors.Join(parent.Sync(), parent.Close()); err != nil {
		return err
	}
	l.manifest.Store(&manifest{Checkpoints: map[uint32]savedCheckpoint{}})
	l.segment, err = l.startSegment()
	return err
}
