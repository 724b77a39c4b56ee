package transport

import (
	"fmt"
	"hash/fnv"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// A vocabulary is a closed set of message types. It never changes once built.
//
// On the wire a type is a hash of its full name, so adding a message renumbers no other.
type vocabulary struct {
	byType map[reflect.Type]word
	byTag  map[uint32]protoreflect.MessageType
}

// A word says how to send one type of message.
type word struct {
	tag  uint32
	lane lane
}

// A lane is one of the connections from a node to a peer. Traffic is split so that a
// partition on the move delays no query, and neither delays a lease.
type lane int

const (
	generalLane lane = iota
	replicationLane
	controlLane
	laneCount
)

func laneOf(file string) lane {
	switch file {
	case "replica.proto":
		return replicationLane
	case "placement.proto":
		return controlLane
	default:
		return generalLane
	}
}

// The vocabularies of the handshake, of clients and of peers.
var (
	handshakeWords = wordsOf("transport.proto")
	clientWords    = wordsOf("client.proto", "cluster_map.proto", "admin.proto", "watch.proto", "TxRequest", "TxReply", "TxRead", "TxReadReply")
	peerWords      = wordsOf().add((*actor.DeadLetterResponse)(nil).ProtoReflect().Type(), generalLane)
)

// ClientMessages lists every type of message that may cross a client's connection, in either direction.
func ClientMessages() []protoreflect.MessageType {
	return slices.Collect(maps.Values(clientWords.byTag))
}

// wordsOf collects from package messages the named messages and files, or all of them.
func wordsOf(names ...string) *vocabulary {
	words := &vocabulary{byType: map[reflect.Type]word{}, byTag: map[uint32]protoreflect.MessageType{}}
	troupe := (*messages.Hello)(nil).ProtoReflect().Descriptor().ParentFile().Package()
	protoregistry.GlobalTypes.RangeMessages(func(kind protoreflect.MessageType) bool {
		file := kind.Descriptor().ParentFile()
		fileName := path.Base(file.Path())
		named := slices.Contains(names, fileName) || slices.Contains(names, string(kind.Descriptor().Name()))
		if file.Package() == troupe && (named || len(names) == 0) {
			words.add(kind, laneOf(fileName))
		}
		return true
	})
	return words
}

func (v *vocabulary) add(kind protoreflect.MessageType, lane lane) *vocabulary {
	name := kind.Descriptor().FullName()
	hash := fnv.New32a()
	hash.Write([]byte(name))
	tag := hash.Sum32()
	if other, taken := v.byTag[tag]; taken {
		panic(fmt.Sprintf("transport: %s and %s have the same tag: rename one", name, other.Descriptor().FullName()))
	}
	v.byTag[tag] = kind
	v.byType[reflect.TypeOf(kind.Zero().Interface())] = word{tag: tag, lane: lane}
	return v
}

// spell finds how to send message, which must be in the vocabulary.
func (v *vocabulary) spell(message any) (word, error) {
	found, known := v.byType[reflect.TypeOf(message)]
	if !known {
		return word{}, protocolError("a %T cannot be sent on this connection", message)
	}
	return found, nil
}

// decode is the one gate through which bytes from the network become a message. The
// message shares no memory with payload.
func (v *vocabulary) decode(tag uint32, payload []byte) (proto.Message, error) {
	kind, known := v.byTag[tag]
	if !known {
		return nil, protocolError("message type %08x is not allowed on this connection", tag)
	}
	if v == clientWords && len(payload) > schema.MaxMessageParts && countParts(kind.Descriptor(), payload) > schema.MaxMessageParts {
		return nil, schema.Errorf(schema.CodeLimit, "a %s exceeds the limit of %d parts", kind.Descriptor().Name(), schema.MaxMessageParts)
	}
	message := kind.New().Interface()
	// Merge skips clearing a message that is new anyway.
	options := proto.UnmarshalOptions{Merge: true, AllowPartial: true, DiscardUnknown: true, RecursionLimit: maxMessageDepth}
	if err := options.Unmarshal(payload, message); err != nil {
		return nil, protocolError("malformed %s: %v", kind.Descriptor().Name(), err)
	}
	return message, nil
}

// countParts counts the messages within an encoded one, as far as it is well formed. Its recursion
// is shallow, since no type of a client's holds its own kind.
func countParts(kind protoreflect.MessageDescriptor, encoded []byte) (parts int) {
	for {
		number, form, size := protowire.ConsumeField(encoded)
		if size < 0 {
			return parts
		}
		if field := kind.Fields().ByNumber(number); field != nil && field.Message() != nil && form == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(encoded)
			part, _ := protowire.ConsumeBytes(encoded[tagSize:])
			parts += 1 + countParts(field.Message(), part)
		}
		encoded = encoded[size:]
	}
}
