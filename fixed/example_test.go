package fixed_test

import (
	"encoding/json"
	"fmt"

	"github.com/instep-netcode/instep/fixed"
)

func Example() {
	dt := fixed.Ratio(1, 60)
	gravity := fixed.V2(0, -10*fixed.One)
	pos, vel := fixed.Vec2{}, fixed.Polar(20*fixed.One, fixed.Radians(45*fixed.One))
	for range 60 {
		vel = vel.Add(gravity.Mul(dt))
		pos = pos.Add(vel.Mul(dt))
	}
	fmt.Printf("%.3f %.3f\n", pos.X, pos.Y)
	// Output: 14.142 9.059
}

func ExampleNum() {
	x, y := fixed.Int(3), fixed.MustParse("0.25")
	fmt.Println(x+y, x*2, x.Mul(y), x.Div(y), max(x, y), x.Div(0) == fixed.Max)
	// Output: 3.25 6 0.75 12 3 true
}

func ExampleParse() {
	fmt.Println(fixed.Parse(" +1e-3 "))
	_, err := fixed.Parse("1,5")
	fmt.Println(err)
	// Output:
	// 0.001 <nil>
	// fixed: "1,5" is not a decimal number: it has a comma; write a point before the fraction, and no thousands separators
}

func ExampleNum_UnmarshalJSON() {
	var archer struct{ Speed, Range fixed.Num }
	err := json.Unmarshal([]byte(`{"speed": 2.4, "range": 7}`), &archer)
	fmt.Printf("%+v %v\n", archer, err)
	// Output: {Speed:2.4 Range:7} <nil>
}

func ExampleDecay() {
	for _, rate := range []int{30, 144} {
		speed, drag := 100*fixed.One, fixed.Decay(fixed.Ratio(98, 100), fixed.Ratio(1, rate))
		for range rate {
			speed = speed.Mul(drag)
		}
		fmt.Printf("%.4f after a second at %d Hz\n", speed, rate)
	}
	// Output:
	// 29.7553 after a second at 30 Hz
	// 29.7553 after a second at 144 Hz
}

func ExampleQuat() {
	turn := fixed.QuatAxisAngle(fixed.Vec3{Z: fixed.One}, fixed.HalfPi)
	fmt.Println(turn.Rotate(fixed.Vec3{X: 5 * fixed.One}))
	// Output: (0, 5, 0)
}

func ExampleBox_PushOut() {
	floor := fixed.Box{Min: fixed.V2(-9*fixed.One, -fixed.One), Max: fixed.V2(9*fixed.One, 0)}
	body := fixed.BoxAt(fixed.V2(0, fixed.Half), fixed.V2(fixed.One, fixed.One))
	if push, ok := body.PushOut(floor); ok {
		fmt.Println(push, body.Add(push).Overlaps(floor))
	}
	// Output: (0, 0.5) false
}

func ExampleCircle_Sweep() {
	bullet := fixed.Circle{Radius: fixed.Half}
	ship := fixed.Circle{Center: fixed.V2(40*fixed.One, 0), Radius: 2 * fixed.One}
	if hit, ok := bullet.Sweep(fixed.V2(500*fixed.One, 0), ship); ok {
		fmt.Printf("%+v\n", hit)
	}
	// Output: {Dist:37.5 Point:(38, 0) Normal:(-1, 0) Travel:(37.5, 0)}
}

func ExampleRay3_CastBox() {
	shot := fixed.Ray3{Dir: fixed.V3(0, 3*fixed.One, 4*fixed.One)}
	crate := fixed.Box3At(fixed.V3(0, 6*fixed.One, 9*fixed.One), fixed.V3(fixed.One, fixed.One, fixed.One))
	if hit, ok := shot.CastBox(crate, 100*fixed.One); ok {
		fmt.Printf("%+v\n", hit)
	}
	// Output: {Dist:10 Point:(0, 6, 8) Normal:(0, 0, -1) Travel:(0, 6, 8)}
}

func ExampleGrid() {
	units := []fixed.Vec2{{}, {X: 3 * fixed.One}, {Y: 50 * fixed.One}}
	var grid fixed.Grid
	grid.Reset(4 * fixed.One)
	for id, pos := range units {
		grid.Add(id, pos)
	}
	for id := range grid.Near(units[0], 4*fixed.One) {
		fmt.Println("near:", id)
	}
	fmt.Println(grid.Nearest(units[2], fixed.Max, func(id int) bool { return id != 2 }))
	// Output:
	// near: 0
	// near: 1
	// 0 true
}

func ExampleRand() {
	r := fixed.NewRand(7)
	saved := r // a copy repeats the same numbers
	fmt.Println(r.IntN(1000) == saved.IntN(1000))
	// Output: true
}
