package fixed_test

import (
	"math"

	"github.com/instep-netcode/instep/fixed"
)

// calls feeds the results of functions, by name, to their digests.
type calls map[string]func(*digest, *input)

var numberCalls = calls{
	"Int":         func(d *digest, in *input) { d.num(fixed.Int(int(int32(in.x)))) },
	"Ratio":       func(d *digest, in *input) { d.num(fixed.Ratio(int(int32(in.x)), int(int32(in.y>>24)))) },
	"FromFloat":   func(d *digest, in *input) { d.num(fixed.FromFloat(math.Ldexp(float64(in.x), int(in.y&7)-36))) },
	"Num.Float64": func(d *digest, in *input) { d.num(fixed.Num(math.Float64bits(in.x.Float64()))) },
	"Num.Float32": func(d *digest, in *input) { d.num(fixed.Num(math.Float32bits(in.x.Float32()))) },
	"Num.Int":     func(d *digest, in *input) { d.num(fixed.Num(in.x.Int())) },
	"Num.Mul":     func(d *digest, in *input) { d.num(in.x.Mul(in.y)) },
	"Num.Div":     func(d *digest, in *input) { d.num(in.x.Div(in.y)) },
	"Num.Mod":     func(d *digest, in *input) { d.num(in.x.Mod(in.y)) },
	"Num.MulDiv":  func(d *digest, in *input) { d.num(in.x.MulDiv(in.y, in.z)) },
	"Abs":         func(d *digest, in *input) { d.num(fixed.Abs(in.x)) },
	"Sign":        func(d *digest, in *input) { d.num(fixed.Sign(in.x)) },
	"Floor":       func(d *digest, in *input) { d.num(fixed.Floor(in.x)) },
	"Ceil":        func(d *digest, in *input) { d.num(fixed.Ceil(in.x)) },
	"Round":       func(d *digest, in *input) { d.num(fixed.Round(in.x)) },
	"Trunc":       func(d *digest, in *input) { d.num(fixed.Trunc(in.x)) },
	"Sqrt":        func(d *digest, in *input) { d.num(fixed.Sqrt(in.x)) },
	"Sin":         func(d *digest, in *input) { d.num(fixed.Sin(in.x)) },
	"Cos":         func(d *digest, in *input) { d.num(fixed.Cos(in.x)) },
	"Tan":         func(d *digest, in *input) { d.num(fixed.Tan(in.x)) },
	"Asin":        func(d *digest, in *input) { d.num(fixed.Asin(in.x)) },
	"Acos":        func(d *digest, in *input) { d.num(fixed.Acos(in.x)) },
	"Atan":        func(d *digest, in *input) { d.num(fixed.Atan(in.x)) },
	"Radians":     func(d *digest, in *input) { d.num(fixed.Radians(in.x)) },
	"Degrees":     func(d *digest, in *input) { d.num(fixed.Degrees(in.x)) },
	"WrapAngle":   func(d *digest, in *input) { d.num(fixed.WrapAngle(in.x)) },
	"Exp":         func(d *digest, in *input) { d.num(fixed.Exp(in.x)) },
	"Exp2":        func(d *digest, in *input) { d.num(fixed.Exp2(in.x)) },
	"Log":         func(d *digest, in *input) { d.num(fixed.Log(in.x)) },
	"Log2":        func(d *digest, in *input) { d.num(fixed.Log2(in.x)) },
	"Hypot":       func(d *digest, in *input) { d.num(fixed.Hypot(in.x, in.y)) },
	"Atan2":       func(d *digest, in *input) { d.num(fixed.Atan2(in.x, in.y)) },
	"AngleDiff":   func(d *digest, in *input) { d.num(fixed.AngleDiff(in.x, in.y)) },
	"Pow":         func(d *digest, in *input) { d.num(fixed.Pow(in.x, in.y)) },
	"Decay":       func(d *digest, in *input) { d.num(fixed.Decay(in.x, in.y)) },
	"Smooth":      func(d *digest, in *input) { d.num(fixed.Smooth(in.x, in.y)) },
	"Clamp":       func(d *digest, in *input) { d.num(fixed.Clamp(in.x, in.y, in.z)) },
	"Lerp":        func(d *digest, in *input) { d.num(fixed.Lerp(in.x, in.y, in.z)) },
	"MoveToward":  func(d *digest, in *input) { d.num(fixed.MoveToward(in.x, in.y, in.z)) },
	"SmoothStep":  func(d *digest, in *input) { d.num(fixed.SmoothStep(in.x, in.y, in.z)) },
	"LerpAngle":   func(d *digest, in *input) { d.num(fixed.LerpAngle(in.x, in.y, in.z)) },
	"TurnToward":  func(d *digest, in *input) { d.num(fixed.TurnToward(in.x, in.y, in.z)) },
	"SinCos":      func(d *digest, in *input) { d.vec2(fixed.V2(fixed.SinCos(in.x))) },
}

var vectorCalls = calls{
	"Vec2.Add":        func(d *digest, in *input) { d.vec2(in.a.Add(in.b)) },
	"Vec2.Sub":        func(d *digest, in *input) { d.vec2(in.a.Sub(in.b)) },
	"Vec2.Neg":        func(d *digest, in *input) { d.vec2(in.a.Neg()) },
	"Vec2.Mul":        func(d *digest, in *input) { d.vec2(in.a.Mul(in.x)) },
	"Vec2.Div":        func(d *digest, in *input) { d.vec2(in.a.Div(in.x)) },
	"Vec2.Normalize":  func(d *digest, in *input) { d.vec2(in.a.Normalize()) },
	"Vec2.WithLen":    func(d *digest, in *input) { d.vec2(in.a.WithLen(in.x)) },
	"Vec2.ClampLen":   func(d *digest, in *input) { d.vec2(in.a.ClampLen(in.x)) },
	"Vec2.Lerp":       func(d *digest, in *input) { d.vec2(in.a.Lerp(in.b, in.x)) },
	"Vec2.MoveToward": func(d *digest, in *input) { d.vec2(in.a.MoveToward(in.b, in.x)) },
	"Vec2.Reflect":    func(d *digest, in *input) { d.vec2(in.a.Reflect(in.b)) },
	"Vec2.Dot":        func(d *digest, in *input) { d.num(in.a.Dot(in.b)) },
	"Vec2.Len":        func(d *digest, in *input) { d.num(in.a.Len()) },
	"Vec2.LenSq":      func(d *digest, in *input) { d.num(in.a.LenSq()) },
	"Vec2.Dist":       func(d *digest, in *input) { d.num(in.a.Dist(in.b)) },
	"Vec2.DistSq":     func(d *digest, in *input) { d.num(in.a.DistSq(in.b)) },
	"Vec3.Add":        func(d *digest, in *input) { d.vec3(in.u.Add(in.v)) },
	"Vec3.Sub":        func(d *digest, in *input) { d.vec3(in.u.Sub(in.v)) },
	"Vec3.Neg":        func(d *digest, in *input) { d.vec3(in.u.Neg()) },
	"Vec3.Mul":        func(d *digest, in *input) { d.vec3(in.u.Mul(in.x)) },
	"Vec3.Div":        func(d *digest, in *input) { d.vec3(in.u.Div(in.x)) },
	"Vec3.Normalize":  func(d *digest, in *input) { d.vec3(in.u.Normalize()) },
	"Vec3.WithLen":    func(d *digest, in *input) { d.vec3(in.u.WithLen(in.x)) },
	"Vec3.ClampLen":   func(d *digest, in *input) { d.vec3(in.u.ClampLen(in.x)) },
	"Vec3.Lerp":       func(d *digest, in *input) { d.vec3(in.u.Lerp(in.v, in.x)) },
	"Vec3.MoveToward": func(d *digest, in *input) { d.vec3(in.u.MoveToward(in.v, in.x)) },
	"Vec3.Reflect":    func(d *digest, in *input) { d.vec3(in.u.Reflect(in.v)) },
	"Vec3.Dot":        func(d *digest, in *input) { d.num(in.u.Dot(in.v)) },
	"Vec3.Len":        func(d *digest, in *input) { d.num(in.u.Len()) },
	"Vec3.LenSq":      func(d *digest, in *input) { d.num(in.u.LenSq()) },
	"Vec3.Dist":       func(d *digest, in *input) { d.num(in.u.Dist(in.v)) },
	"Vec3.DistSq":     func(d *digest, in *input) { d.num(in.u.DistSq(in.v)) },
	"Vec2.Cross":      func(d *digest, in *input) { d.num(in.a.Cross(in.b)) },
	"Vec2.Angle":      func(d *digest, in *input) { d.num(in.a.Angle()) },
	"Polar":           func(d *digest, in *input) { d.vec2(fixed.Polar(in.x, in.y)) },
	"Vec2.Perp":       func(d *digest, in *input) { d.vec2(in.a.Perp()) },
	"Vec2.Rotate":     func(d *digest, in *input) { d.vec2(in.a.Rotate(in.x)) },
	"Vec3.Cross":      func(d *digest, in *input) { d.vec3(in.u.Cross(in.v)) },
	"Quat.Rotate":     func(d *digest, in *input) { d.vec3(in.q.Rotate(in.v)) },
	"QuatAxisAngle":   func(d *digest, in *input) { d.quat(fixed.QuatAxisAngle(in.u, in.x)) },
	"QuatEuler":       func(d *digest, in *input) { d.quat(fixed.QuatEuler(in.x, in.y, in.z)) },
	"QuatBetween":     func(d *digest, in *input) { d.quat(fixed.QuatBetween(in.u, in.v)) },
	"Quat.Mul":        func(d *digest, in *input) { d.quat(in.q.Mul(in.r)) },
	"Quat.Inverse":    func(d *digest, in *input) { d.quat(in.q.Inverse()) },
	"Quat.Normalize":  func(d *digest, in *input) { d.quat(in.q.Normalize()) },
	"Quat.Slerp":      func(d *digest, in *input) { d.quat(in.q.Slerp(in.r, in.x)) },
	"Quat.AxisAngle":  func(d *digest, in *input) { d.axisAngle(in.q.AxisAngle()) },
}

var shapeCalls = calls{
	"BoxAt":                 func(d *digest, in *input) { d.box2(fixed.BoxAt(in.a, in.b)) },
	"Box.Add":               func(d *digest, in *input) { d.box2(in.box.Add(in.a)) },
	"Box.Grow":              func(d *digest, in *input) { d.box2(in.box.Grow(in.x)) },
	"Box.Union":             func(d *digest, in *input) { d.box2(in.box.Union(in.wall)) },
	"Circle.Bounds":         func(d *digest, in *input) { d.box2(in.circle.Bounds()) },
	"Box.Intersect":         func(d *digest, in *input) { d.maybeBox2(in.box.Intersect(in.wall)) },
	"Box.Center":            func(d *digest, in *input) { d.vec2(in.box.Center()) },
	"Box.Size":              func(d *digest, in *input) { d.vec2(in.box.Size()) },
	"Box.Closest":           func(d *digest, in *input) { d.vec2(in.box.Closest(in.a)) },
	"Box.Contains":          func(d *digest, in *input) { d.bool(in.box.Contains(in.a)) },
	"Box.Overlaps":          func(d *digest, in *input) { d.bool(in.box.Overlaps(in.wall)) },
	"Circle.Contains":       func(d *digest, in *input) { d.bool(in.circle.Contains(in.a)) },
	"Circle.Overlaps":       func(d *digest, in *input) { d.bool(in.circle.Overlaps(in.disc)) },
	"Circle.OverlapsBox":    func(d *digest, in *input) { d.bool(in.circle.OverlapsBox(in.wall)) },
	"Box.PushOut":           func(d *digest, in *input) { d.maybe2(in.box.PushOut(in.wall)) },
	"Circle.PushOut":        func(d *digest, in *input) { d.maybe2(in.circle.PushOut(in.disc)) },
	"Circle.PushOutBox":     func(d *digest, in *input) { d.maybe2(in.circle.PushOutBox(in.wall)) },
	"Ray.CastBox":           func(d *digest, in *input) { d.hit2(in.ray.CastBox(in.wall, in.reach)) },
	"Ray.CastCircle":        func(d *digest, in *input) { d.hit2(in.ray.CastCircle(in.disc, in.reach)) },
	"Box.Sweep":             func(d *digest, in *input) { d.hit2(in.box.Sweep(in.b, in.wall)) },
	"Circle.Sweep":          func(d *digest, in *input) { d.hit2(in.circle.Sweep(in.b, in.disc)) },
	"Circle.SweepBox":       func(d *digest, in *input) { d.hit2(in.circle.SweepBox(in.b, in.wall)) },
	"Box3At":                func(d *digest, in *input) { d.box3(fixed.Box3At(in.u, in.v)) },
	"Box3.Add":              func(d *digest, in *input) { d.box3(in.box3.Add(in.u)) },
	"Box3.Grow":             func(d *digest, in *input) { d.box3(in.box3.Grow(in.x)) },
	"Box3.Union":            func(d *digest, in *input) { d.box3(in.box3.Union(in.wall3)) },
	"Sphere.Bounds":         func(d *digest, in *input) { d.box3(in.sphere.Bounds()) },
	"Box3.Intersect":        func(d *digest, in *input) { d.maybeBox3(in.box3.Intersect(in.wall3)) },
	"Box3.Center":           func(d *digest, in *input) { d.vec3(in.box3.Center()) },
	"Box3.Size":             func(d *digest, in *input) { d.vec3(in.box3.Size()) },
	"Box3.Closest":          func(d *digest, in *input) { d.vec3(in.box3.Closest(in.u)) },
	"Box3.Contains":         func(d *digest, in *input) { d.bool(in.box3.Contains(in.u)) },
	"Box3.Overlaps":         func(d *digest, in *input) { d.bool(in.box3.Overlaps(in.wall3)) },
	"Sphere.Contains":       func(d *digest, in *input) { d.bool(in.sphere.Contains(in.u)) },
	"Sphere.Overlaps":       func(d *digest, in *input) { d.bool(in.sphere.Overlaps(in.ball)) },
	"Sphere.OverlapsBox":    func(d *digest, in *input) { d.bool(in.sphere.OverlapsBox(in.wall3)) },
	"Box3.PushOut":          func(d *digest, in *input) { d.maybe3(in.box3.PushOut(in.wall3)) },
	"Sphere.PushOut":        func(d *digest, in *input) { d.maybe3(in.sphere.PushOut(in.ball)) },
	"Sphere.PushOutBox":     func(d *digest, in *input) { d.maybe3(in.sphere.PushOutBox(in.wall3)) },
	"Ray3.CastBox":          func(d *digest, in *input) { d.hit3(in.ray3.CastBox(in.wall3, in.reach)) },
	"Ray3.CastSphere":       func(d *digest, in *input) { d.hit3(in.ray3.CastSphere(in.ball, in.reach)) },
	"Box3.Sweep":            func(d *digest, in *input) { d.hit3(in.box3.Sweep(in.v, in.wall3)) },
	"Sphere.Sweep":          func(d *digest, in *input) { d.hit3(in.sphere.Sweep(in.v, in.ball)) },
	"Sphere.SweepBox":       func(d *digest, in *input) { d.hit3(in.sphere.SweepBox(in.v, in.wall3)) },
	"Segment.Closest":       func(d *digest, in *input) { d.vec2(in.segment.Closest(in.a)) },
	"Segment3.Closest":      func(d *digest, in *input) { d.vec3(fixed.Segment3{A: in.u, B: in.v}.Closest(in.ball.Center)) },
	"Segment.Intersect":     func(d *digest, in *input) { d.maybe2(in.segment.Intersect(fixed.Segment{A: in.a, B: in.b})) },
	"Circle.PushOutSegment": func(d *digest, in *input) { d.maybe2(in.circle.PushOutSegment(in.segment)) },
	"Ray.CastSegment":       func(d *digest, in *input) { d.hit2(in.ray.CastSegment(in.segment, in.reach)) },
	"Circle.SweepSegment":   func(d *digest, in *input) { d.hit2(in.circle.SweepSegment(in.b, in.segment)) },
}

var randCalls = calls{
	"Rand.Uint64":   func(d *digest, in *input) { d.num(fixed.Num(in.rand.Uint64())) },
	"Rand.Uint64N":  func(d *digest, in *input) { d.num(fixed.Num(in.rand.Uint64N(uint64(in.x)))) },
	"Rand.IntN":     func(d *digest, in *input) { d.num(fixed.Num(in.rand.IntN(int(int32(in.x))))) },
	"Rand.IntRange": func(d *digest, in *input) { d.num(fixed.Num(in.rand.IntRange(int(int32(in.x)), int(int32(in.y))))) },
	"Rand.Num":      func(d *digest, in *input) { d.num(in.rand.Num()) },
	"Rand.Range":    func(d *digest, in *input) { d.num(in.rand.Range(in.x, in.y)) },
	"Rand.Angle":    func(d *digest, in *input) { d.num(in.rand.Angle()) },
	"Rand.Bool":     func(d *digest, in *input) { d.bool(in.rand.Bool()) },
	"Rand.Chance":   func(d *digest, in *input) { d.bool(in.rand.Chance(in.x)) },
	"Rand.UnitVec2": func(d *digest, in *input) { d.vec2(in.rand.UnitVec2()) },
	"Rand.UnitVec3": func(d *digest, in *input) { d.vec3(in.rand.UnitVec3()) },
	"Rand.Seed": func(d *digest, in *input) {
		in.rand.Seed(uint64(in.x), uint64(in.y))
		d.num(in.rand.Num())
	},
	"Rand.Shuffle": func(d *digest, in *input) {
		in.rand.Shuffle(int(in.x&7), func(i, j int) { d.num(fixed.Num(i<<8 | j)) })
	},
}

var gridCalls = calls{
	"Grid.Near": func(d *digest, in *input) {
		for id := range in.grid.Near(in.a, in.x) {
			d.num(fixed.Num(id))
		}
	},
	"Grid.InBox": func(d *digest, in *input) {
		for id := range in.grid.InBox(in.box) {
			d.num(fixed.Num(id))
		}
	},
	"Grid.Nearest": func(d *digest, in *input) {
		id, ok := in.grid.Nearest(in.a, in.x, nil)
		d.num(fixed.Num(id))
		d.bool(ok)
	},
}

var textCalls = calls{
	"Num.String": func(d *digest, in *input) {
		for _, c := range in.x.String() {
			d.num(fixed.Num(c))
		}
	},
	"Parse": func(d *digest, in *input) {
		x, err := fixed.Parse(in.text)
		d.num(x)
		d.bool(err == nil)
	},
}
