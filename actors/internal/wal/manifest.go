package wal

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/replica"
)

const (
	manifestName        = "manifest"
	segmentExtension    = ".log"
	checkpointExtension = ".checkpoint"
)

// manifest names the files that make up the node's data.
type manifest struct {
	// Segments holds the first ticket of each log file, oldest first.
	Segments    []uint64                   `json:"segments"`
	Checkpoints map[uint32]savedCheckpoint `json:"checkpoints"`
	// Reached is a ticket that the log is known to hold. It tells a file that
	// was cut short afterwards from a torn tail.
	Reached uint64 `json:"reached"`
}

type savedCheckpoint struct {
	Ticket   uint64 `json:"ticket"`
	Epoch    uint64 `json:"epoch"`
	Sequence uint64 `json:"sequence"`
	Bytes    int64  `json:"bytes"`
}

func (c savedCheckpoint) position() replica.Position {
	return replica.Position{Epoch: c.Epoch, Sequence: c.Sequence}
}

func segmentName(firstTicket uint64) string {
	return fmt.Sprintf("%020d%s", firstTicket, segmentExtension)
}

func checkpointName(partition uint32, ticket uint64) string {
	return fmt.Sprintf("partition-%d-%d%s", partition, ticket, checkpointExtension)
}

func (m *manifest) lastSegment() uint64 {
	return m.Segments[len(m.Segments)-1]
}

func (m *manifest) files() []string {
	var names []string
	for _, first := range m.Segments {
		names = append(names, segmentName(first))
	}
	for partition, saved := range m.Checkpoints {
		names = append(names, checkpointName(partition, saved.Ticket))
	}
	return names
}

func readManifest(path string) (*manifest, error) {
	frames, err := openFrames(path)
	if err != nil {
		return nil, err
	}
	defer frames.close()
	payload, err := frames.next()
	if err != nil {
		return nil, err
	}
	var m manifest
	if err := json.Unmarshal(payload, &m); err != nil {
		return nil, err
	}
	if len(m.Segments) == 0 || m.Checkpoints == nil {
		return nil, errors.New("it names no files")
	}
	return &m, nil
}

// amend replaces the manifest with an edited copy, then deletes the files that
// it no longer names.
func (l *Log) amend(edit func(*manifest)) error {
	l.amending.Lock()
	defer l.amending.Unlock()
	old := l.manifest.Load()
	next := &manifest{slices.Clone(old.Segments), maps.Clone(old.Checkpoints), old.Reached}
	edit(next)
	if err := l.writeManifest(next); err != nil {
		return err
	}
	l.manifest.Store(next)
	return l.removeUnnamed(old.files())
}

func (l *Log) writeManifest(m *manifest) error {
	payload, err := json.Marshal(m)
	if err != nil {
		return err
	}
	draft, err := l.create(manifestName + ".new")
	if err != nil {
		return err
	}
	err = draft.write(append(newFrame(nil), payload...))
	// The folder is synced first for the sake of the files that m names.
	if err := errors.Join(err, draft.syncAndClose(), l.folder.Sync()); err != nil {
		return err
	}
	if err := os.Rename(draft.file.Name(), l.path(manifestName)); err != nil {
		return err
	}
	return l.folder.Sync()
}

// removeUnnamed deletes those of some files that the manifest does not name.
func (l *Log) removeUnnamed(names []string) error {
	named := l.manifest.Load().files()
	slices.Sort(named)
	var errs []error
	for _, name := range names {
		extension := filepath.Ext(name)
		if _, kept := slices.BinarySearch(named, name); !kept && (extension == segmentExtension || extension == checkpointExtension) {
			errs = append(errs, os.Remove(l.path(name)))
		}
	}
	return errors.Join(errs...)
}

func (l *Log) path(name string) string {
	return filepath.Join(l.config.Dir, name)
}
