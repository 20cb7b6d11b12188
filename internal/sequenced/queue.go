package sequenced

// Queue is a run of numbered items, which are added at one end and dropped at the
// other. It reuses their memory. The zero Queue is empty, and starts at number 0.
type Queue[T any] struct {
	ring        []T
	first, next int64
}

// First returns the number of the oldest item, or Next if there is none.
func (q *Queue[T]) First() int64 { return q.first }

// Next returns the number that the next item will have.
func (q *Queue[T]) Next() int64 { return q.next }

// Len returns how many items there are.
func (q *Queue[T]) Len() int { return int(q.next - q.first) }

// At returns the item with a number, or nil. It is valid until the next Add.
func (q *Queue[T]) At(number int64) *T {
	if number < q.first || number >= q.next {
		return nil
	}
	return &q.ring[number&int64(len(q.ring)-1)]
}

// Add returns room for the next item, which may hold a dropped one.
func (q *Queue[T]) Add() *T {
	if q.Len() == len(q.ring) {
		ring := make([]T, max(2*len(q.ring), 8))
		for n := q.first; n < q.next; n++ {
			ring[n&int64(len(ring)-1)] = *q.At(n)
		}
		q.ring = ring
	}
	q.next++
	return q.At(q.next - 1)
}

// Drop drops the items before a number. If that is beyond Next, it becomes Next.
func (q *Queue[T]) Drop(before int64) {
	q.first = max(q.first, before)
	q.next = max(q.next, q.first)
}

// Reset empties the queue, and gives the next item a number.
func (q *Queue[T]) Reset(next int64) { q.first, q.next = next, next }
