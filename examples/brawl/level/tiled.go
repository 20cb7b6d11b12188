package level

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

// tiledMap is what the game uses of Tiled's format. Its numbers are read straight into
// fixed.Num, so every machine gets the same bits from a file.
type tiledMap struct {
	Type, Orientation     string
	Infinite              bool
	Width, Height         int
	TileWidth, TileHeight int
	Tilesets              []tileset
	Layers                []layer
}

type layer struct {
	Name, Type            string
	Visible               *bool
	OffsetX, OffsetY      fixed.Num
	Data                  json.RawMessage // of a tile layer
	Encoding, Compression string
	Objects               []object // of an object layer
	Layers                []layer  // of a group
}

// class is a tile's or an object's class, which Tiled 1.9 alone writes under its own name.
type class struct{ Type, Class string }

func (c class) name() string { return fold(cmp.Or(c.Type, c.Class)) }

// fold makes a name that a user has typed comparable.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func (t *tiledMap) convert() (Map, error) {
	switch {
	case t.Type == "tileset":
		return Map{}, errors.New("the file is a tileset, and no map")
	case t.Layers == nil:
		return Map{}, errors.New(`the file has no "layers", so it is no Tiled map`)
	case t.Orientation != "orthogonal":
		return Map{}, fmt.Errorf("its orientation is %q, and must be orthogonal", t.Orientation)
	case t.Infinite:
		return Map{}, errors.New("it is infinite: turn that off in the map's properties")
	case min(t.TileWidth, t.TileHeight) < 1 || max(t.TileWidth, t.TileHeight) > 4096:
		return Map{}, fmt.Errorf("its tiles are %d by %d pixels, and each side must be from 1 to 4096", t.TileWidth, t.TileHeight)
	}
	if err := checkSize(t.Width, t.Height); err != nil {
		return Map{}, err
	}
	m := Map{Width: int32(t.Width), Height: int32(t.Height), Tiles: make([]physics.Tile, t.Width*t.Height)}
	return m, t.addLayers(&m, t.Layers, fixed.Vec2{})
}

// addLayers adds the layers that are not hidden. The offset is in pixels.
func (t *tiledMap) addLayers(m *Map, layers []layer, offset fixed.Vec2) error {
	for _, l := range layers {
		if l.Visible != nil && !*l.Visible {
			continue
		}
		var err error
		switch moved := offset.Add(fixed.V2(l.OffsetX, l.OffsetY)); l.Type {
		case "tilelayer":
			err = t.addTiles(m, l, moved)
		case "objectgroup":
			err = t.addObjects(m, l.Objects, moved)
		case "group":
			err = t.addLayers(m, l.Layers, moved)
		case "imagelayer":
		default:
			err = fmt.Errorf("its type is %q, which Tiled does not have", l.Type)
		}
		if err != nil {
			return fmt.Errorf("layer %q: %w", l.Name, err)
		}
	}
	return nil
}
