package replica

// queue is a first-in, first-out ring that allocates only to grow.
type queue[T any] struct {
	ring         []T // its length is a power of two
	head, length int
}

func (q *queue[T]) at(index int) *T {
	return &q.ring[(q.head+index)&(len(q.ring)-1)]
}

func (q *queue[T]) push(item T) {
	if q.length == len(q.ring) {
		grown := make([]T, max(8, 2*len(q.ring)))
		copied := copy(grown, q.ring[q.head:])
		copy(grown[copied:], q.ring[:q.head])
		q.ring, q.head = grown, 0
	}
	*q.at(q.length) = item
	q.length++
}

func (q *queue[T]) pop() T {
	var zero T
	item := *q.at(0)
	*q.at(0) = zero
	q.head = (q.head + 1) & (len(q.ring) - 1)
	q.length--
	return item
}
