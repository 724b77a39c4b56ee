package transport

import (
	"context"

	"google.golang.org/protobuf/proto"
)

// Ask sends one request on a connection of its own, and returns the first reply of type R.
func Ask[R proto.Message](ctx context.Context, address string, login Login, request proto.Message) (none R, err error) {
	replies, closed := make(chan R, 1), make(chan error, 1)
	conn, err := Dial(ctx, address, DialConfig{
		Login: login,
		Receive: func(message proto.Message) {
			if reply, ok := message.(R); ok && len(replies) == 0 {
				replies <- reply
			}
		},
		Closed: func(cause error) { closed <- cause },
	})
	if err != nil {
		return none, err
	}
	defer conn.Close()
	if err := conn.Send(request); err != nil {
		return none, err
	}
	select {
	case reply := <-replies:
		return reply, nil
	case err = <-closed:
	case <-ctx.Done():
		err = unreachable(address, ctx.Err())
	}
	if len(replies) > 0 {
		return <-replies, nil
	}
	return none, err
}
