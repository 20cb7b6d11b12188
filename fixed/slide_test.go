package fixed_test

import (
	"fmt"
	"hash/fnv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
)

func tileFloor() (tiles []fixed.Box) {
	for x := -20; x < 20; x++ {
		tiles = append(tiles, fixed.Box{Min: fixed.V2(fixed.Int(x), -fixed.One), Max: fixed.V2(fixed.Int(x+1), 0)})
	}
	return tiles
}

func TestASlideCrossesTheSeamsOfAFloor(t *testing.T) {
	tiles := tileFloor()
	for _, pace := range []fixed.Num{-fixed.One / 8, fixed.One / 8, -fixed.One / 7, fixed.One / 100} {
		start, move := fixed.V2(0, fixed.Half), fixed.V2(pace, -fixed.One/16)
		box, ball := fixed.BoxAt(start, fixed.V2(fixed.Half, fixed.Half)), fixed.Circle{Center: start, Radius: fixed.Half}
		for range 100 {
			slide := box.Slide(move, tiles)
			require.Equal(t, fixed.V2(pace, 0), slide.Travel, "at %v", box)
			require.Equal(t, fixed.V2(pace, 0), slide.Clip(move))
			require.True(t, slide.Facing(fixed.V2(0, fixed.One)) && !slide.Facing(fixed.V2(-pace, 0)))
			box, ball.Center = box.Add(slide.Travel), ball.Center.Add(ball.Slide(move, tiles, nil).Travel)
		}
		assert.Less(t, ball.Center.Dist(box.Center()), fixed.One/1000)
	}
}

func TestASlideGoesAlongEveryRamp(t *testing.T) {
	for degrees := 5; degrees <= 85; degrees += 5 {
		dir := fixed.Polar(fixed.One, fixed.Radians(fixed.Int(degrees)))
		var ramp []fixed.Segment
		for i := -2; i < 20; i++ {
			ramp = append(ramp, fixed.Segment{A: dir.Mul(fixed.Int(i)), B: dir.Mul(fixed.Int(i + 1))})
		}
		start, move := dir.Perp().Mul(fixed.Half), fixed.V2(fixed.One/8, 0)
		ball := fixed.Circle{Center: start, Radius: fixed.Half}
		for range 100 {
			ball.Center = ball.Center.Add(ball.Slide(move, nil, ramp).Travel)
		}
		assert.Less(t, ball.Center.Dist(start.Add(dir.Mul(100*move.Dot(dir)))), fixed.One/1000, "%d degrees", degrees)
	}
}

func TestASlideStopsInACornerAndLeavesAnOverlap(t *testing.T) {
	walls := append(tileFloor(), fixed.Box{Min: fixed.V2(3*fixed.One, 0), Max: fixed.V2(4*fixed.One, 9*fixed.One)})
	sunk := fixed.BoxAt(fixed.V2(fixed.One*51/100, fixed.One/4), fixed.V2(fixed.Half, fixed.Half))
	move := fixed.V2(100*fixed.One, -fixed.One)
	slide := sunk.Slide(move, walls)
	assert.Equal(t, fixed.V2(fixed.One*5/2, fixed.Half), sunk.Add(slide.Travel).Center())
	assert.Zero(t, slide.Clip(move))
}

func TestGoldenSlidesNeverEndInAnOverlap(t *testing.T) {
	r, digest := fixed.NewRand(1), fnv.New64a()
	somewhere := func() fixed.Vec2 { return r.UnitVec2().Mul(r.Range(0, 6*fixed.One)) }
	for range 20 {
		var walls []fixed.Box
		var ramps []fixed.Segment
		for range 6 {
			walls = append(walls, fixed.BoxAt(somewhere(), fixed.V2(r.Num(), r.Num())))
			ramps = append(ramps, fixed.Segment{A: somewhere(), B: somewhere()})
		}
		ball := fixed.Circle{Center: fixed.V2(8*fixed.One, 0), Radius: fixed.One / 3}
		box := ball.Bounds()
		for range 50 {
			move := somewhere().Sub(ball.Center)
			slide := ball.Slide(move, walls, ramps)
			ball.Center = ball.Center.Add(slide.Travel)
			box = box.Add(box.Slide(somewhere().Sub(box.Center()), walls).Travel)
			fmt.Fprintln(digest, ball, box, slide.Clip(move), slide.Facing(move.Neg()), fixed.Countdown(move.X, move.Y), fixed.Ticks(move.X, move.Y))
			for i, wall := range walls {
				_, onRamp := ball.PushOutSegment(ramps[i])
				require.False(t, onRamp || ball.OverlapsBox(wall) || box.Overlaps(wall))
			}
		}
	}
	assert.Equal(t, "5889cf745c3e8b33", fmt.Sprintf("%016x", digest.Sum64()))
}
