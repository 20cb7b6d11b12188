package physics

import "github.com/instep-netcode/instep/fixed"

// The limits keep the arithmetic in range. Accuracy ends sooner: see docs/physics.md.
const (
	// MaxCorners is the most corners that a polygon has.
	MaxCorners = 8
	// MinSize is the least radius, half width or length of an edge: 1/256.
	MinSize = fixed.One / 256
	// MaxSize is how far a convex shape may reach from its middle, and a body's
	// shapes from the body's position.
	MaxSize = 4096 * fixed.One
	// MaxCoordinate bounds X and Y. A body that gets there goes no further.
	MaxCoordinate = 250_000 * fixed.One
	// MaxSpeed is the greatest speed of a body, in units a second.
	MaxSpeed = 1000 * fixed.One
	// MaxCast is the greatest length of a cast. A longer one is cut to it.
	MaxCast = 10_000 * fixed.One
	// MaxShapes is the most convex shapes that a world or a level holds. It bounds
	// bodies and joints too.
	MaxShapes = 1 << 20
	// MaxTiles is the most cells that a grid of tiles has.
	MaxTiles = 1 << 24
	// MaxSubsteps is the most substeps in one step.
	MaxSubsteps = 64
)

// These tolerances are part of the result bits, and so of the solver's version.
const (
	// slop is a distance too small to see.
	slop = one / 200
	// lookahead is the gap at which shapes get a speculative contact.
	lookahead = 4 * slop
	// maxPushOut is the speed at which overlapping shapes part.
	maxPushOut = 3 * one
	// impactSpeed is the least speed of approach that bounces, or gives an Impact event.
	impactSpeed = one
	// crashSpeed is the least speed of approach at which a contact is solved repeatedly.
	crashSpeed = 16 * one

	maxSpeed = num(MaxSpeed >> spareBits)
	maxSize  = num(MaxSize >> spareBits)
	minSize  = num(MinSize >> spareBits)
)
