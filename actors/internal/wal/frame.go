package wal

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
)

// Every file is a file header and then frames. A frame is a frame header and a
// payload, and is what one write puts on disk.
const (
	magic          = "TROUPE"
	formatVersion  = 1
	fileHeaderSize = len(magic) + 2
	// frameHeaderSize covers the payload's length and checksum, and its own checksum.
	frameHeaderSize = 12

	readBufferBytes = 1 << 20
)

var errBadFrame = errors.New("a frame is cut short or fails its checksum")

// DamageError says that a file of the data folder cannot be trusted.
type DamageError struct {
	File  string
	Cause error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("cannot recover from %s: %v; if other nodes have copies, start this one with "+
		"an empty data folder and --join", e.File, e.Cause)
}

// Unwrap returns the cause.
func (e *DamageError) Unwrap() error { return e.Cause }

func fileHeader() []byte {
	return binary.LittleEndian.AppendUint16([]byte(magic), formatVersion)
}

func checksum(seed uint32, data []byte) uint32 {
	return crc32.Update(seed, crc32.MakeTable(crc32.Castagnoli), data)
}

// newFrame starts a frame in a buffer; the payload is appended to it.
func newFrame(buffer []byte) []byte {
	return append(buffer[:0], make([]byte, frameHeaderSize)...)
}

// finishFrame fills in the header of a frame bound for an offset. The header's
// checksum starts from the offset, so a frame inside a user's value is no frame.
func finishFrame(frame []byte, offset int64) []byte {
	payload := frame[frameHeaderSize:]
	binary.LittleEndian.PutUint32(frame, uint32(len(payload)))
	binary.LittleEndian.PutUint32(frame[4:], checksum(0, payload))
	binary.LittleEndian.PutUint32(frame[8:], checksum(uint32(offset), frame[:8]))
	return frame
}

// frameReader reads a file's frames in order.
type frameReader struct {
	file   *os.File
	reader *bufio.Reader
	// offset is where the next frame starts.
	offset, size int64
}

func openFrames(path string) (*frameReader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &frameReader{file: file, offset: int64(fileHeaderSize)}
	if err := r.start(); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *frameReader) start() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	r.size = info.Size()
	r.reader = bufio.NewReaderSize(r.file, int(min(r.size, readBufferBytes)))
	header := make([]byte, fileHeaderSize)
	if _, err := io.ReadFull(r.reader, header); err != nil || string(header[:len(magic)]) != magic {
		return errors.New("it does not begin as a Troupe file does")
	}
	if version := binary.LittleEndian.Uint16(header[len(magic):]); version != formatVersion {
		return fmt.Errorf("it has format %d, and this build reads format %d", version, formatVersion)
	}
	return nil
}

func (r *frameReader) close() {
	_ = r.file.Close() // it was only read
}

// next returns the next frame's payload, which the caller may keep. It returns
// io.EOF at the end of the file and errBadFrame at anything that is no frame.
func (r *frameReader) next() ([]byte, error) {
	if r.offset == r.size {
		return nil, io.EOF
	}
	header, err := r.reader.Peek(frameHeaderSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !r.startsFrame(header, r.offset) {
		return nil, r.badFrame()
	}
	frame := make([]byte, frameHeaderSize+int(binary.LittleEndian.Uint32(header)))
	if _, err := io.ReadFull(r.reader, frame); err != nil {
		return nil, err
	}
	if checksum(0, frame[frameHeaderSize:]) != binary.LittleEndian.Uint32(frame[4:]) {
		return nil, r.badFrame()
	}
	r.offset += int64(len(frame))
	return frame[frameHeaderSize:], nil
}

func (r *frameReader) badFrame() error {
	return fmt.Errorf("%w at byte %d", errBadFrame, r.offset)
}

// startsFrame reports whether a frame header belongs at an offset, and its frame fits the file.
func (r *frameReader) startsFrame(header []byte, offset int64) bool {
	return len(header) == frameHeaderSize &&
		int64(binary.LittleEndian.Uint32(header)) <= r.size-offset-frameHeaderSize &&
		binary.LittleEndian.Uint32(header[8:]) == checksum(uint32(offset), header[:8])
}

// endsTorn reports whether the bad frame just met is the file's last. A frame is
// written only after the one before it is synced, so a crash can tear no other.
func (r *frameReader) endsTorn() bool {
	r.reader.Reset(io.NewSectionReader(r.file, r.offset+1, r.size))
	for offset := r.offset + 1; ; offset++ {
		header, err := r.reader.Peek(frameHeaderSize)
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		// The zeros laid ahead of the log need no checksum.
		if binary.LittleEndian.Uint32(header[8:]) != 0 && r.startsFrame(header, offset) {
			return false
		}
		_, _ = r.reader.Discard(1) // cannot fail after Peek
	}
}
