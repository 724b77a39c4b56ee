package transport

import (
	"io"
	"runtime"
	"sync"

	"google.golang.org/protobuf/proto"
)

const (
	// maxBacklogBytes is the most that may wait for one connection. Streams run on credits
	// far below it, so a reader this far behind has stopped, and its connection is closed.
	maxBacklogBytes = 512 << 20
	// keptBufferBytes is the largest buffer that an outbox keeps between writes.
	keptBufferBytes = 2 << 20
	// heldBytes is as much as is worth holding back for one write.
	heldBytes = 32 << 10
)

// An outbox holds the frames waiting for a connection. Senders encode straight into it and
// never wait for the network. One goroutine at a time writes, and sends all that has gathered
// in one system call.
type outbox struct {
	mutex   sync.Mutex
	due     sync.Cond // the pump has work, or the outbox closed
	emptied sync.Cond // the frames were taken, or the outbox closed
	frames  []byte
	count   int    // of frames
	spare   []byte // the last batch, to be filled again
	writing bool
	held    bool
	closed  error // why no more frames are taken
}

func newOutbox() *outbox {
	o := &outbox{}
	o.due.L, o.emptied.L = &o.mutex, &o.mutex
	return o
}

// put queues a message. It has been encoded when put returns, so the caller may reuse it.
func (o *outbox) put(tag uint32, via *route, message proto.Message) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	defer o.wakePump()
	return o.queue(tag, via, message)
}

// putAndWrite is put, but writes on the caller's own goroutine once that many small frames are waiting.
func (o *outbox) putAndWrite(tag uint32, message proto.Message, enough int, connection io.Writer) (queueErr, writeErr error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	defer o.wakePump()
	if queueErr = o.queue(tag, nil, message); o.count >= enough && len(o.frames) <= heldBytes && o.isDue() {
		writeErr = o.write(connection)
	}
	return queueErr, writeErr
}

func (o *outbox) queue(tag uint32, via *route, message proto.Message) (err error) {
	if o.closed != nil {
		return o.closed
	}
	if len(o.frames) > maxBacklogBytes {
		return errBacklog
	}
	o.frames, err = appendFrame(o.frames, tag, via, message)
	o.count++
	return err
}

func (o *outbox) wakePump() {
	if o.isDue() {
		o.due.Signal()
	}
}

func (o *outbox) isDue() bool {
	return !o.writing && (len(o.frames) > heldBytes || len(o.frames) > 0 && !o.held)
}

// hold leaves the pump asleep until release, for a caller that is about to queue several frames.
func (o *outbox) hold() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.held = true
}

// release writes what was held on the caller's own goroutine, which spares waking another.
func (o *outbox) release(connection io.Writer) (err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.held = false; o.isDue() {
		err = o.write(connection)
		o.wakePump()
	}
	return err
}

// pump writes frames to the connection until it fails, or the outbox closes.
func (o *outbox) pump(connection io.Writer) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for o.closed == nil {
		if !o.isDue() {
			o.due.Wait()
			continue
		}
		if o.gather(); o.isDue() {
			if err := o.write(connection); err != nil {
				return err
			}
		}
	}
	return nil
}

// gather lets the goroutines that are ready to run add their frames first. Go runs a woken goroutine
// ahead of them, so the pump would otherwise pay a system call for nearly each frame. The caller holds the mutex.
func (o *outbox) gather() {
	const mostTurns = 4
	for size, turns := 0, 0; size < len(o.frames) && len(o.frames) < heldBytes && turns < mostTurns; turns++ {
		size = len(o.frames)
		o.mutex.Unlock()
		runtime.Gosched()
		o.mutex.Lock()
	}
}

// write sends the waiting frames. The caller holds the mutex, which write lets go meanwhile.
func (o *outbox) write(connection io.Writer) error {
	batch := o.frames
	o.frames, o.spare, o.count, o.writing = o.spare, nil, 0, true
	o.emptied.Broadcast()
	o.mutex.Unlock()
	_, err := connection.Write(batch)
	o.mutex.Lock()
	if o.writing = false; cap(batch) <= keptBufferBytes {
		o.spare = batch[:0]
	}
	return err
}

// awaitRoom blocks while more than limit bytes are waiting. The limit must exceed heldBytes.
func (o *outbox) awaitRoom(limit int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for len(o.frames) > limit && o.closed == nil {
		o.emptied.Wait()
	}
}

// close drops what is queued, and refuses further frames with the first cause given, which it returns.
func (o *outbox) close(cause error) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.closed == nil {
		o.closed = cause
	}
	o.due.Broadcast()
	o.emptied.Broadcast()
	return o.closed
}
