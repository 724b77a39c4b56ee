package transport

import (
	"io"
	"sync"

	"google.golang.org/protobuf/proto"
)

const (
	// maxBacklogBytes is the most that may wait for one connection. Streams run on credits
	// far below it, so a reader this far behind has stopped, and its connection is closed.
	maxBacklogBytes = 512 << 20
	// keptBufferBytes is the largest buffer that an outbox keeps between writes.
	keptBufferBytes = 2 << 20
)

// An outbox holds the frames waiting for a connection. Senders encode straight into it and
// never wait for the network; one writer sends all that has gathered in one system call.
type outbox struct {
	mutex   sync.Mutex
	filled  sync.Cond // frames were queued, or the outbox closed
	emptied sync.Cond // the writer took the frames, or the outbox closed
	frames  []byte
	closed  error // why no more frames are taken
}

func newOutbox() *outbox {
	o := &outbox{}
	o.filled.L, o.emptied.L = &o.mutex, &o.mutex
	return o
}

// put queues a message. It has been encoded when put returns, so the caller may reuse it.
func (o *outbox) put(tag uint32, via *route, message proto.Message) (err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.closed != nil {
		return o.closed
	}
	if len(o.frames) > maxBacklogBytes {
		return errBacklog
	}
	o.frames, err = appendFrame(o.frames, tag, via, message)
	o.filled.Signal()
	return err
}

// awaitRoom blocks while more than limit bytes are waiting.
func (o *outbox) awaitRoom(limit int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for len(o.frames) > limit && o.closed == nil {
		o.emptied.Wait()
	}
}

// close refuses further frames with the first cause given, which it returns. Frames already
// queued are still written.
func (o *outbox) close(cause error) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.closed == nil {
		o.closed = cause
	}
	o.filled.Broadcast()
	o.emptied.Broadcast()
	return o.closed
}

// pump writes frames to the connection until it fails, or the outbox is closed and empty.
func (o *outbox) pump(connection io.Writer) error {
	var batch []byte
	for {
		if batch = o.swap(batch[:0]); len(batch) == 0 {
			return nil
		}
		if _, err := connection.Write(batch); err != nil {
			return err
		}
		if cap(batch) > keptBufferBytes {
			batch = nil
		}
	}
}

// swap waits for frames and takes them all, leaving an empty buffer in their place.
func (o *outbox) swap(empty []byte) []byte {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for len(o.frames) == 0 && o.closed == nil {
		o.filled.Wait()
	}
	batch := o.frames
	o.frames = empty
	o.emptied.Broadcast()
	return batch
}
