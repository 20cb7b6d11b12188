package games

import "github.com/instep-netcode/instep"

// Smith is a quest on a field full of coins and bats, neither of which matters.
// One hero must fetch ore, coal and a hilt from three corners, in any order,
// hold A at the forge for a second, and strike the dragon ten times with B. The
// last blow shares its hoard among the heroes it has burnt, who may be none.
type Smith struct {
	Heroes [2]Hero
	Coins  [24]bool
	Bats   [6]Spot
	Wounds int32
}

type Hero struct {
	At           Spot
	Bag          [3]bool
	Forged, Gold int32
	Sword, Burnt bool
	Buttons      uint8
}

var field = floor{
	"##############################",
	"#o...........#..............c#",
	"#............#...............#",
	"#....####....#.....#####.....#",
	"#.......#..............#.....#",
	"#.......#.....S........#.....#",
	"#............................#",
	"#######..........f......######",
	"#............................#",
	"#.....#.....######.....#.....#",
	"#h....#.....#..........#....d#",
	"##############################",
}

var (
	parts         = [3]Spot{field.find('o'), field.find('c'), field.find('h')}
	forge, dragon = field.find('f'), field.find('d')
)

func NewSmith() *Smith {
	start := Hero{At: field.find('S')}
	return &Smith{Heroes: [2]Hero{start, start}}
}

func (w *Smith) Step(f instep.Frame[uint8]) {
	if slayer := w.quest(f); slayer != nil {
		slayer.Gold += 1000 / w.burnt()
	}
}

func (w *Smith) burnt() (count int32) {
	for _, hero := range w.Heroes {
		if hero.Burnt {
			count++
		}
	}
	return count
}

// quest returns the hero who slays the dragon, if one does.
func (w *Smith) quest(f instep.Frame[uint8]) (slayer *Hero) {
	for i := range w.Bats {
		w.Bats[i].X += int32(f.Rand.IntN(3)) - 1
		w.Bats[i].Y += int32(f.Rand.IntN(3)) - 1
	}
	for p, buttons := range f.Inputs {
		hero := &w.Heroes[p]
		pad := Pad{buttons&1 != 0, buttons&2 != 0, buttons&4 != 0, buttons&8 != 0, buttons&16 != 0, buttons&32 != 0}
		hero.At = field.walk(hero.At, pad, 0)
		w.gather(hero)
		if pad.A && hero.At.near(forge) && hero.Bag == [3]bool{true, true, true} {
			hero.Forged++
			hero.Sword = hero.Forged >= 60
		}
		if hero.At.near(dragon) && w.Wounds < 10 {
			hero.Burnt = hero.Burnt || !hero.Sword
			if hero.Sword && pad.B && hero.Buttons&32 == 0 {
				w.Wounds++
				if w.Wounds == 10 {
					slayer = hero
				}
			}
		}
		hero.Buttons = buttons
	}
	return slayer
}

func (w *Smith) gather(hero *Hero) {
	for i, taken := range w.Coins {
		if !taken && hero.At.near(Spot{int32(20 + i%8*28), int32(20 + i/8*28)}) {
			w.Coins[i] = true
			hero.Gold++
		}
	}
	for i, part := range parts {
		hero.Bag[i] = hero.Bag[i] || hero.At.near(part)
	}
}

type SmithFixed Smith

func (w *SmithFixed) Step(f instep.Frame[uint8]) {
	if slayer := (*Smith)(w).quest(f); slayer != nil {
		slayer.Gold += 1000 / max((*Smith)(w).burnt(), 1)
	}
}
