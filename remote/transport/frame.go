package transport

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/schema"
)

// A frame is, with integers little-endian:
//
//	length   4 bytes, of all that follows
//	tag      4 bytes, the message's type
//	route    between peers only: three length-prefixed strings
//	payload  the message in protobuf encoding
const (
	lengthBytes = 4
	tagBytes    = 4
)

const (
	readBufferBytes = 64 << 10
	// maxMessageDepth leaves room for the plan of the deepest statement allowed.
	maxMessageDepth = 100_000
)

// A route names the actor that a peer's message is for, and the one to answer.
type route struct {
	target        string
	senderAddress string
	senderID      string
}

// appendFrame appends one frame to buffer, or nothing if it fails. A nil route is left out.
func appendFrame(buffer []byte, tag uint32, via *route, message proto.Message) ([]byte, error) {
	start := len(buffer)
	buffer = binary.LittleEndian.AppendUint32(buffer, 0)
	buffer = binary.LittleEndian.AppendUint32(buffer, tag)
	if via != nil {
		buffer = protowire.AppendString(buffer, via.target)
		buffer = protowire.AppendString(buffer, via.senderAddress)
		buffer = protowire.AppendString(buffer, via.senderID)
	}
	framed, err := proto.MarshalOptions{AllowPartial: true}.MarshalAppend(buffer, message)
	if err != nil {
		return buffer[:start], protocolError("cannot encode a %T: %v", message, err)
	}
	length := len(framed) - start - lengthBytes
	if length > schema.MaxFrameBytes {
		return buffer[:start], frameTooLarge(length, schema.MaxFrameBytes)
	}
	binary.LittleEndian.PutUint32(framed[start:], uint32(length))
	return framed, nil
}

// frameLength reads the length field of a frame, and refuses one that cannot be.
func frameLength(field []byte, limit int) (int, error) {
	length := int64(binary.LittleEndian.Uint32(field))
	if length > int64(limit) {
		return 0, frameTooLarge(int(length), limit)
	}
	if length < tagBytes {
		return 0, protocolError("a frame of %d bytes is too short to hold a message", length)
	}
	return int(length), nil
}

// A frameReader cuts a stream into frames.
type frameReader struct {
	source *bufio.Reader
}

func newFrameReader(source io.Reader) frameReader {
	return frameReader{bufio.NewReaderSize(source, readBufferBytes)}
}

// next returns the next frame's tag and what follows it, valid until the next call.
func (r frameReader) next() (tag uint32, body []byte, err error) {
	field, err := r.take(lengthBytes)
	if err != nil {
		return 0, nil, err
	}
	length, err := frameLength(field, schema.MaxFrameBytes)
	if err != nil {
		return 0, nil, err
	}
	frame, err := r.take(length)
	if err != nil {
		return 0, nil, err
	}
	return binary.LittleEndian.Uint32(frame), frame[tagBytes:], nil
}

// take consumes n bytes. Those that fit the read buffer are not copied.
func (r frameReader) take(n int) ([]byte, error) {
	if n > r.source.Size() {
		return r.takeLarge(n)
	}
	taken, err := r.source.Peek(n)
	if err != nil {
		return nil, err
	}
	_, err = r.source.Discard(n)
	return taken, err
}

// takeLarge takes memory as the bytes arrive, since a length costs a caller nothing to claim.
func (r frameReader) takeLarge(n int) ([]byte, error) {
	const onTrust = 2 << 20
	taken := bytes.NewBuffer(make([]byte, 0, min(n, onTrust)+bytes.MinRead))
	_, err := io.CopyN(taken, r.source, int64(n))
	return taken.Bytes(), err
}

// cutRoute splits the body of a peer's frame into its route and its payload.
func cutRoute(body []byte) (via route, payload []byte, err error) {
	var fields [3]string
	for i := range fields {
		field, size := protowire.ConsumeString(body)
		if size < 0 {
			return route{}, nil, protocolError("malformed route")
		}
		fields[i], body = field, body[size:]
	}
	return route{target: fields[0], senderAddress: fields[1], senderID: fields[2]}, body, nil
}
