package simnet

import "slices"

// A queue is first in, first out, and reuses its array.
type queue[T any] struct {
	items []T
	head  int
}

func (q *queue[T]) len() int  { return len(q.items) - q.head }
func (q *queue[T]) first() *T { return &q.items[q.head] }
func (q *queue[T]) all() []T  { return q.items[q.head:] }
func (q *queue[T]) push(x T)  { q.items = append(q.items, x) }

func (q *queue[T]) insert(at int, x T) { q.items = slices.Insert(q.items, q.head+at, x) }

func (q *queue[T]) pop() T {
	var zero T
	x := q.items[q.head]
	q.items[q.head] = zero
	if q.head++; q.head*2 >= len(q.items) {
		n := copy(q.items, q.items[q.head:])
		clear(q.items[n:])
		q.items, q.head = q.items[:n], 0
	}
	return x
}
