package fixed

// Slide is the result of a move that goes along whatever it meets.
type Slide struct {
	// Travel is the move that was made. It ends in no overlap, if there is room.
	Travel Vec2

	normals [maxSlides]Vec2
	count   int
}

// maxSlides is how many surfaces one move may meet.
const maxSlides = 8

// Clip returns vel without its parts that head into the surfaces that were met.
func (s Slide) Clip(vel Vec2) Vec2 {
	for _, normal := range s.normals[:s.count] {
		vel = vel.Sub(normal.Mul(min(vel.Dot(normal), 0)))
	}
	return vel
}

// Facing reports whether a surface was met whose normal is within 50 degrees of dir.
// With dir up, that is whether the shape stands on something.
func (s Slide) Facing(dir Vec2) bool {
	const cos50 = One * 6427 / 10000
	for _, normal := range s.normals[:s.count] {
		if normal.Dot(dir.Normalize()) >= cos50 {
			return true
		}
	}
	return false
}

// Slide moves b by move, along the walls that it meets. It does not catch on the seams
// between them. If b starts inside walls, it is pushed out first.
func (b Box) Slide(move Vec2, walls []Box) Slide {
	return slider{
		obstacles: len(walls),
		pushOut:   func(at Vec2, i int) (Vec2, bool) { return b.Add(at).PushOut(walls[i]) },
		sweep:     func(at, move Vec2, i int) (Hit, bool) { return b.Add(at).Sweep(move, walls[i]) },
	}.slide(move)
}

// Slide moves c by move, along the walls and ramps that it meets. It does not catch on
// the seams between them. If c starts inside any, it is pushed out first.
func (c Circle) Slide(move Vec2, walls []Box, ramps []Segment) Slide {
	moved := func(by Vec2) Circle { return Circle{c.Center.Add(by), c.Radius} }
	return slider{
		obstacles: len(walls) + len(ramps),
		pushOut: func(at Vec2, i int) (Vec2, bool) {
			if i < len(walls) {
				return moved(at).PushOutBox(walls[i])
			}
			return moved(at).PushOutSegment(ramps[i-len(walls)])
		},
		sweep: func(at, move Vec2, i int) (Hit, bool) {
			if i < len(walls) {
				return moved(at).SweepBox(move, walls[i])
			}
			return moved(at).SweepSegment(move, ramps[i-len(walls)])
		},
	}.slide(move)
}

// slider is a shape among numbered obstacles. Its functions take how far the shape has moved.
type slider struct {
	obstacles int
	pushOut   func(at Vec2, obstacle int) (Vec2, bool)
	sweep     func(at, move Vec2, obstacle int) (Hit, bool)
}

func (s slider) slide(move Vec2) Slide {
	result, wish := Slide{Travel: s.escape()}, move
	for result.count < maxSlides && move.dot(wish).sign() > 0 {
		hit, ok := s.first(result.Travel, move)
		if !ok {
			result.Travel = s.arrive(result.Travel, Hit{Travel: move})
			break
		}
		hit = s.smoothest(result.Travel, move, hit)
		result.Travel, move = s.arrive(result.Travel, hit), along(move, hit)
		result.normals[result.count] = hit.Normal
		result.count++
	}
	return result
}

// arrive returns where the shape stops for a hit. It keeps a hair from a slanted surface, where
// rounding could leave it inside the next piece. If that is inside something else, it stops short.
func (s slider) arrive(at Vec2, hit Hit) Vec2 {
	const hair = One >> 22
	end := at.Add(hit.Travel)
	if hit.Normal.X != 0 && hit.Normal.Y != 0 {
		end = end.Add(hit.Normal.Mul(hair))
	}
	if s.wayOut(end) == (Vec2{}) {
		return end
	}
	end = at.Add(hit.Travel).MoveToward(at, 256*hair)
	if s.wayOut(end) == (Vec2{}) {
		return end
	}
	return at
}

// wayOut returns the push out of the deepest overlap, or zero.
func (s slider) wayOut(at Vec2) (deepest Vec2) {
	for i := range s.obstacles {
		if push, ok := s.pushOut(at, i); ok && deepest.dot(deepest).less(push.dot(push)) {
			deepest = push
		}
	}
	return deepest
}

// escape returns the way out of the obstacles. It takes the deepest overlap first, since a
// shallow one may be with the side of a tile that its neighbour hides.
func (s slider) escape() (at Vec2) {
	for range maxSlides {
		deepest := s.wayOut(at)
		if deepest == (Vec2{}) {
			break
		}
		at = at.Add(deepest)
	}
	return at
}

func (s slider) first(at, move Vec2) (first Hit, found bool) {
	for i := range s.obstacles {
		if hit, ok := s.sweep(at, move, i); ok && (!found || hit.Dist < first.Dist) {
			first, found = hit, true
		}
	}
	return first, found
}

// smoothest returns, of the hits that are as early as first, the one that lets the shape go
// furthest. At a seam that is the floor, and not the corner of the next tile.
func (s slider) smoothest(at, move Vec2, first Hit) Hit {
	room := func(hit Hit) Num {
		rest := along(move, hit)
		if next, ok := s.first(s.arrive(at, hit), rest); ok {
			return next.Dist
		}
		return rest.Len()
	}
	best := first
	for i := range s.obstacles {
		if hit, ok := s.sweep(at, move, i); ok && hit.Dist == first.Dist && hit.Normal != best.Normal && room(hit) > room(best) {
			best = hit
		}
	}
	return best
}

// along returns what is left of a move after a hit, turned along the surface. Where rounding
// could leave that heading in, it heads out by a hair.
func along(move Vec2, hit Hit) Vec2 {
	rest := move.Sub(hit.Travel)
	into := rest.Dot(hit.Normal)
	if hit.Normal.X != 0 && hit.Normal.Y != 0 {
		into = sub(into, rest.Len()>>28+8*Epsilon)
	}
	return rest.Sub(hit.Normal.Mul(into))
}
