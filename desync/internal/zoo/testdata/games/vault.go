package games

// Vault is a dungeon with a key at one end, a locked door at another and a chest
// behind that. A guard on his round sends whoever he meets back to the start,
// without the key. The treasure gets its number from a package variable.
type Vault struct {
	Clock    int32
	Thieves  [2]Thief
	Guard    Spot
	Unlocked bool
	Treasure int64
}

type Thief struct {
	At     Spot
	HasKey bool
	Caught int32
}

var dungeon = floor{
	"#############################",
	"#k..#.......#.......#.......#",
	"#...#.#####.#.#####.#.#####.#",
	"#.###.#...#...#...#...#...#.#",
	"#.....#.#.#####.#.#####.#.#.#",
	"#######.#.......#.......#...#",
	"#.......#################.###",
	"#.S.....................#...#",
	"#...........g...............#",
	"#.......................#...#",
	"#####.#######################",
	"#.....#.........#...........#",
	"#.#####.#######.D.#########.#",
	"#.......#.......#.#t........#",
	"#############################",
}

var (
	entrance, round  = dungeon.find('S'), dungeon.find('g')
	key, door, chest = dungeon.find('k'), dungeon.find('D'), dungeon.find('t')

	treasures int64
)

func NewVault() *Vault { return &Vault{Thieves: [2]Thief{{At: entrance}, {At: entrance}}} }

func (w *Vault) Step(f frame) {
	if w.sneak(f) {
		treasures++
		w.Treasure = treasures
	}
}

// sneak reports whether somebody opens the chest.
func (w *Vault) sneak(f frame) (opened bool) {
	w.Clock++
	w.Guard = Spot{round.X + max(w.Clock%128-64, 64-w.Clock%128), round.Y + tile}
	shut := byte('D')
	if w.Unlocked {
		shut = 0
	}
	for p, pad := range f.Inputs {
		thief := &w.Thieves[p]
		thief.At = dungeon.walk(thief.At, pad, shut)
		switch {
		case thief.At.near(w.Guard):
			*thief = Thief{At: entrance, Caught: thief.Caught + 1}
		case !pad.A:
		case thief.At.near(key):
			thief.HasKey = true
		case thief.At.near(door) && thief.HasKey:
			thief.HasKey, w.Unlocked = false, true
		case thief.At.near(chest):
			opened = w.Treasure == 0
		}
	}
	return opened
}

type VaultFixed Vault

func (w *VaultFixed) Step(f frame) {
	if (*Vault)(w).sneak(f) {
		w.Treasure = 1
	}
}
