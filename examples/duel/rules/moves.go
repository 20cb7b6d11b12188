package rules

import "github.com/instep-netcode/instep/fixed"

// Move is one of the attacks.
type Move uint8

// The moves, and the buttons for them.
const (
	NoMove   Move = iota
	Jab           // Punch
	LowJab        // Down and Punch
	Throw         // forward and Punch, up close; cannot be blocked
	Kick          // Kick
	Sweep         // Down and Kick
	JumpKick      // Punch or Kick in the air
	Cast          // Special: a fireball
	Uppercut      // Down and Special; cannot be hit as it starts
)

// Guard is how an attack can be blocked.
type Guard uint8

// The guards.
const (
	Mid         Guard = iota // standing or crouching
	Low                      // only crouching
	Overhead                 // only standing
	Unblockable              // jump away, or strike first
)

// Attack is the frame data of a move.
type Attack struct {
	Name                      string
	Startup, Active, Recovery int       // ticks before, with and after the hitbox
	Hitbox                    fixed.Box // from the feet of a fighter who faces right
	Guard                     Guard
	Crouched                  bool
	Rank                      int // once it connects, a move of higher rank may cut it short; 0 for neither

	Damage, Chip       int        // to a fighter who is hit, and one who blocks
	HitStun, BlockStun int        // ticks for which that fighter cannot act
	Knockback          fixed.Vec2 // with any Y, a hit knocks down
	Leap               fixed.Vec2 // the attacker's own speed once active
}

var attacks = [...]Attack{
	NoMove: {Name: "nothing"},
	Jab: {
		Name: "jab", Startup: 4, Active: 3, Recovery: 8, Hitbox: box(8, 34, 30, 52), Rank: 1,
		Damage: 5, HitStun: 15, BlockStun: 10, Knockback: tenths(22, 0),
	},
	LowJab: {
		Name: "low jab", Startup: 5, Active: 3, Recovery: 8, Hitbox: box(8, 18, 29, 30), Crouched: true, Rank: 1,
		Damage: 4, HitStun: 14, BlockStun: 9, Knockback: tenths(22, 0),
	},
	Throw: {
		Name: "throw", Startup: 6, Active: 2, Recovery: 22, Hitbox: box(8, 20, 20, 44), Guard: Unblockable,
		Damage: 13, Knockback: tenths(32, 45),
	},
	Kick: {
		Name: "kick", Startup: 9, Active: 4, Recovery: 16, Hitbox: box(10, 28, 42, 44), Rank: 2,
		Damage: 10, HitStun: 21, BlockStun: 14, Knockback: tenths(34, 0),
	},
	Sweep: {
		Name: "sweep", Startup: 10, Active: 4, Recovery: 24, Hitbox: box(10, 0, 44, 10), Guard: Low, Crouched: true,
		Damage: 10, BlockStun: 12, Knockback: tenths(15, 30),
	},
	JumpKick: {
		Name: "jump kick", Startup: 5, Active: 12, Recovery: 10, Hitbox: box(2, 0, 30, 22), Guard: Overhead,
		Damage: 9, HitStun: 21, BlockStun: 12, Knockback: tenths(18, 0),
	},
	Cast: { // the hitbox is around the fireball's centre
		Name: "fireball", Startup: 13, Active: 1, Recovery: 26, Hitbox: box(-7, -6, 7, 6), Rank: 3,
		Damage: 9, Chip: 2, HitStun: 19, BlockStun: 14, Knockback: tenths(28, 0),
	},
	Uppercut: {
		Name: "uppercut", Startup: 4, Active: 9, Recovery: 36, Hitbox: box(2, 24, 28, 72), Rank: 3,
		Damage: 14, Chip: 3, BlockStun: 14, Knockback: tenths(16, 66), Leap: tenths(10, 54),
	},
}

// Attack returns the move's frame data.
func (m Move) Attack() Attack {
	if int(m) >= len(attacks) {
		m = NoMove
	}
	return attacks[m]
}

func (m Move) String() string { return m.Attack().Name }

// Ticks returns how long the whole attack takes.
func (a Attack) Ticks() int { return a.Startup + a.Active + a.Recovery }

func tenths(x, y int) fixed.Vec2 { return fixed.Vec2{X: fixed.Ratio(x, 10), Y: fixed.Ratio(y, 10)} }

func box(left, bottom, right, top int) fixed.Box {
	return fixed.Box{
		Min: fixed.Vec2{X: fixed.Int(left), Y: fixed.Int(bottom)},
		Max: fixed.Vec2{X: fixed.Int(right), Y: fixed.Int(top)},
	}
}
