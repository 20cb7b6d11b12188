// Package level reads arenas from the JSON files of the Tiled map editor.
//
// One tile is one unit of length, and +Y is up. The sea lies just above the
// map's lower edge.
package level

import (
	"errors"
	"fmt"
	"slices"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

// The limits keep a Map small enough to travel in a lobby's settings.
const (
	MinSide   = 8 // tiles
	MaxWidth  = 64
	MaxHeight = 48
	MaxSpawns = 8
	MaxCrates = 12
	MaxLifts  = 4
	MaxName   = 32 // bytes
)

// Map is an arena as plain data, so the owner of a lobby can send it to the others.
type Map struct {
	Name          string
	Width, Height int32
	Tiles         []physics.Tile // by rows, from the bottom
	Spawns        []fixed.Vec2   // where the feet of fighters start
	Crates        []Crate
	Lifts         []Lift
}

// Crate is a crate or a bomb that every round starts with.
type Crate struct {
	Foot fixed.Vec2
	Bomb bool
}

// Lift is a platform that moves from Start to Start+Travel and back.
type Lift struct {
	Start, Travel fixed.Vec2 // of the middle of its top
	Width         fixed.Num
	Seconds       fixed.Num // for the way there and back
}

// Clone returns a copy that shares no memory with m.
func (m *Map) Clone() Map {
	c := *m
	c.Tiles, c.Spawns, c.Crates, c.Lifts = slices.Clone(m.Tiles), slices.Clone(m.Spawns), slices.Clone(m.Crates), slices.Clone(m.Lifts)
	return c
}

// At returns a tile. All around the map they are empty.
func (m *Map) At(x, y int) physics.Tile {
	if x < 0 || y < 0 || x >= int(m.Width) || y >= int(m.Height) {
		return physics.Empty
	}
	return m.Tiles[y*int(m.Width)+x]
}

// Bounds returns the box that the tiles cover.
func (m *Map) Bounds() fixed.Box {
	return fixed.Box{Max: fixed.V2(fixed.Int(int(m.Width)), fixed.Int(int(m.Height)))}
}

// Check returns why the map cannot be played, or nil. A map may come from a file or from another peer.
func (m *Map) Check() error {
	if err := checkSize(int(m.Width), int(m.Height)); err != nil {
		return err
	}
	switch {
	case len(m.Tiles) != int(m.Width*m.Height):
		return fmt.Errorf("it has %d tiles, and should have %d by %d", len(m.Tiles), m.Width, m.Height)
	case len(m.Name) > MaxName:
		return fmt.Errorf("its name is longer than %d bytes", MaxName)
	case len(m.Spawns) == 0:
		return errors.New(`it has nowhere to start: add point objects of the class "spawn"`)
	case len(m.Spawns) > MaxSpawns:
		return fmt.Errorf("it has %d spawns, and the most is %d", len(m.Spawns), MaxSpawns)
	case len(m.Crates) > MaxCrates:
		return fmt.Errorf("it has %d crates and bombs, and the most is %d", len(m.Crates), MaxCrates)
	case len(m.Lifts) > MaxLifts:
		return fmt.Errorf("it has %d lifts, and the most is %d", len(m.Lifts), MaxLifts)
	}
	var faults []error
	for _, foot := range m.Spawns {
		faults = append(faults, m.checkRoom("spawn", foot))
	}
	for _, crate := range m.Crates {
		faults = append(faults, m.checkRoom("crate or bomb", crate.Foot))
	}
	for _, lift := range m.Lifts {
		faults = append(faults, m.checkLift(lift))
	}
	return errors.Join(faults...)
}

func checkSize(width, height int) error {
	if width < MinSide || height < MinSide || width > MaxWidth || height > MaxHeight {
		return fmt.Errorf("it is %d by %d tiles, and must be from %d by %d to %d by %d", width, height, MinSide, MinSide, MaxWidth, MaxHeight)
	}
	return nil
}

// checkRoom checks that something can stand with its feet at a point.
func (m *Map) checkRoom(what string, foot fixed.Vec2) error {
	if !m.Bounds().Contains(foot) {
		return fmt.Errorf("the %s %s is outside the map", what, m.place(foot))
	}
	if m.At(foot.X.Int(), (foot.Y+fixed.Half).Int()) == physics.Solid {
		return fmt.Errorf("the %s %s is inside the rock", what, m.place(foot))
	}
	return nil
}

func (m *Map) checkLift(l Lift) error {
	switch {
	case !m.Bounds().Contains(l.Start) || !m.Bounds().Contains(l.Start.Add(l.Travel)):
		return fmt.Errorf("the lift %s leaves the map", m.place(l.Start))
	case l.Width < fixed.One || l.Width > 16*fixed.One:
		return fmt.Errorf("the lift %s is %.2f tiles wide, and must be from 1 to 16", m.place(l.Start), l.Width)
	case l.Seconds < fixed.One || l.Seconds > 600*fixed.One:
		return fmt.Errorf(`the lift %s has %.2f "seconds", and needs from 1 to 600`, m.place(l.Start), l.Seconds)
	}
	return nil
}

// place words a point as Tiled's status bar counts: in tiles, from the top left.
func (m *Map) place(p fixed.Vec2) string {
	return fmt.Sprintf("at tile %d, %d", p.X.Int(), (m.Bounds().Max.Y - p.Y).Int())
}
