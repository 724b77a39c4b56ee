// Package messages is what actors, nodes and clients say to each other: the
// .proto files beside this one, and the Go generated from them.
//
// It imports only schema. A sent message belongs to its receiver.
package messages

//go:generate go run ./internal/generate
