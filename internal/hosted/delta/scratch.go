package delta

import "math/bits"

// scratch lends memory to the lists that are being compared, the innermost last.
type scratch struct{ numbers []int32 }

// take returns count numbers of any value. They stay valid if scratch grows.
func (s *scratch) take(count int) []int32 {
	used := len(s.numbers)
	if used+count > cap(s.numbers) {
		s.numbers = make([]int32, used, 2*(used+count))
	}
	s.numbers = s.numbers[:used+count]
	return s.numbers[used:]
}

func (s *scratch) mark() int { return len(s.numbers) }

// release takes back all that was taken since the mark.
func (s *scratch) release(mark int) { s.numbers = s.numbers[:mark] }

// index finds places in the base by a hash of what is there. It may forget a
// place or give a wrong one, so its user compares the bytes.
type index []int32

// ways is how many places share a bucket.
const ways = 4

// newIndex returns an empty index with room for count places.
func (s *scratch) newIndex(count int) index {
	x := s.take(ways << bits.Len(uint(count/2)))
	for i := range x {
		x[i] = -1
	}
	return x
}

// bucket returns the places that may have a hash. The unused ones come last, and are negative.
func (x index) bucket(hash uint64) []int32 {
	return x[int(hash>>33)&(len(x)/ways-1)*ways:][:ways]
}

func (x index) add(hash uint64, place int) {
	bucket := x.bucket(hash)
	for i, other := range bucket {
		if other < 0 {
			bucket[i] = int32(place)
			return
		}
	}
}
