// Package nums treats fixed.Num as an integer.
package nums

import "github.com/instep-netcode/instep/fixed"

const (
	speed             = 5
	gravity fixed.Num = 10                          // want `^bare 10 as a fixed.Num counts steps of 2\^-32; write 10 \* fixed.One$`
	whole             = 3 * fixed.One / fixed.Half  // want `Num / Num .* or write 6 \* fixed.One`
	part              = fixed.One / (4 * fixed.One) // want `Num / Num`
)

var limit fixed.Num = -speed // want `bare -speed`

type Ship struct{ X, Y fixed.Num }

func Get() *Ship { return nil }

func products(x, y, z fixed.Num, p *fixed.Num, list []fixed.Num) {
	_ = x * y             // want `^Num \* Num is 2\^32 times too large, and overflows; use Mul$`
	_ = x / y             // want `^Num / Num is 2\^32 times too small; use Div$`
	_ = x * y / z         // want `use Mul`
	_ = -x * y * 2 * z    // want `use Mul`
	_ = 2 * x * list[0]   // want `use Mul`
	_ = *p * -y           // want `use Mul`
	_ = (x + y) * (y * z) // want `use Mul` `use Mul`
	_ = x * (y + 1)       // want `use Mul` `bare 1`
	_ = x*y + 1           // want `use Mul` `bare 1`
	_ = x * y % 2         // want `use Mul` `bare 2`
	_ = 1 / x             // want `use Div`
	_ = 3 / x * y         // want `use Div`
	_ = x * fixed.Half    // want `use Mul`
	_ = x * fixed.Int(3)  // want `use Mul`
	x *= y                // want `use Mul`
	x /= y * z            // want `use Div` `use Mul`
	*p *= y + 1           // want `use Mul` `bare 1`
	Get().X *= *p         // want `use Mul`
}

func bare(x fixed.Num, s *Ship, byPlace map[fixed.Num]int) fixed.Num {
	x = 1                      // want `write fixed.One$`
	x += speed                 // want `bare speed`
	x -= speed + 1             // want `bare speed \+ 1`
	x = 1 / 2                  // want `write fixed.One / 2`
	x = 1 << 32                // want `write fixed.Num\(1 << 32\)`
	x++                        // want `one step`
	*s = Ship{X: 2}            // want `bare 2`
	*s = Ship{-1, 0}           // want `bare -1`
	_ = []fixed.Num{0, 3}      // want `bare 3`
	_ = byPlace[4]             // want `bare 4`
	_ = x.Mul(2)               // want `bare 2`
	_ = max(x, 7)              // want `bare 7`
	_ = fixed.One + 1          // want `bare 1`
	if x > 100 || 2.0 == s.X { // want `bare 100` `bare 2.0`
		return 8 // want `bare 8`
	}
	switch x {
	case 0, 9: // want `bare 9`
	}
	return 0
}

func shadowed(fixed Ship) bool {
	return fixed.X > 1 // want `write fixed2.One`
}

func harmless(x, cell fixed.Num, n int, list []int) {
	const twice = fixed.Num(2)
	size := fixed.Num(len(list))
	_, _, _, _ = x*3, 3*x, x/2, x*speed/(speed+1)
	_, _, _ = x*fixed.Num(n), fixed.Num(n+1)*x, x/(fixed.Num(n)+1)
	_, _, _ = x/size, x*twice, x/max(size, 1)
	_, _, _ = 3*fixed.One/2, -fixed.Half, fixed.Num(12345)
	_, _, _ = x>>1, x&0xff, x%cell
	_, _, _, _ = int(x/cell), int(x/cell+1), list[x/cell], x/cell*cell
	_, _ = x == 0, Ship{0, 0}
	x *= 2
	x /= fixed.Num(n)
	x <<= 1

	sign := fixed.Num(1)
	if n < 0 {
		sign = -1
	}
	x *= sign
	for i := fixed.Num(0); i < 10; i++ {
		x += cell * i
	}
}

type Speed fixed.Num

func notCounts(x fixed.Num, v Speed) {
	sum := fixed.Num(0)
	sum += 3 // want `bare 3`
	sum += x
	_ = sum * x          // want `use Mul`
	_ = x * fixed.Num(v) // want `use Mul`
}
