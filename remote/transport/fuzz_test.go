package transport

import (
	"bytes"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// FuzzFrames reads a stream as each kind of connection would.
func FuzzFrames(f *testing.F) {
	var hello bytes.Buffer
	if err := writeHandshake(&hello, &messages.Hello{Protocol: ProtocolVersion, User: "ann"}); err != nil {
		f.Fatal(err)
	}
	f.Add(hello.Bytes())
	for _, via := range []*route{nil, {target: "partition-1", senderAddress: "127.0.0.1:7400", senderID: "client"}} {
		for tag, kind := range clientWords.byTag {
			frame, err := appendFrame(nil, tag, via, kind.New().Interface())
			if err != nil {
				f.Fatal(err)
			}
			f.Add(frame)
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		if hello, err := readHandshake[*messages.Hello](bytes.NewReader(stream)); err == nil {
			_ = vet(hello, &messages.Introduction{ClusterId: "one"})
		}
		for frames := newFrameReader(bytes.NewReader(stream)); ; {
			tag, body, err := frames.next()
			if err != nil {
				return
			}
			checkDecoding(t, clientWords, tag, body)
			if _, payload, err := cutRoute(body); err == nil {
				checkDecoding(t, peerWords, tag, payload)
			}
		}
	})
}

// FuzzMessages needs no frame, and so reaches every type of message.
func FuzzMessages(f *testing.F) {
	for tag := range peerWords.byTag {
		f.Add(tag, []byte{0x08, 0x01, 0x12, 0x00})
	}
	f.Fuzz(func(t *testing.T, tag uint32, payload []byte) {
		checkDecoding(t, peerWords, tag, payload)
		if kind := clientWords.byTag[tag]; kind != nil && countParts(kind.Descriptor(), payload) > len(payload)/2 {
			t.Fatal("counted more parts than there is room for")
		}
	})
}

// checkDecoding expects a protocol error, or a message that survives being sent on.
func checkDecoding(t *testing.T, words *vocabulary, tag uint32, payload []byte) {
	message, err := words.decode(tag, payload)
	if err != nil {
		if schema.CodeOf(err) != schema.CodeProtocol {
			t.Fatal(err)
		}
		return
	}
	frame, err := appendFrame(nil, tag, nil, message)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := words.decode(tag, frame[lengthBytes+tagBytes:]); err != nil || !proto.Equal(message, again) {
		t.Fatalf("%v came back as %v: %v", message, again, err)
	}
}
