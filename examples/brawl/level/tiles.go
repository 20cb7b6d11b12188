package level

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

type tileset struct {
	FirstGID uint32
	Source   string
	Tiles    []struct {
		class
		ID uint32
	}
}

// A cell holds the number of a tile, and in its top bits how the tile is flipped.
const (
	flipHorizontal = 1 << 31
	flipVertical   = 1 << 30
	flipDiagonal   = 1 << 29
	numberBits     = 1<<28 - 1
)

func (t *tiledMap) addTiles(m *Map, l layer, offset fixed.Vec2) error {
	if offset != (fixed.Vec2{}) {
		return errors.New("a layer of tiles cannot have an offset")
	}
	cells, err := l.cells(len(m.Tiles))
	if err != nil {
		return err
	}
	if len(cells) != len(m.Tiles) {
		return fmt.Errorf("its data does not have the map's %d by %d tiles", t.Width, t.Height)
	}
	for i, cell := range cells {
		x, row := i%t.Width, i/t.Width
		tile, err := t.tile(cell)
		if err != nil {
			return fmt.Errorf("tile %d, %d: %w", x, row, err)
		}
		if tile != physics.Empty {
			m.Tiles[(t.Height-1-row)*t.Width+x] = tile
		}
	}
	return nil
}

// cells returns the layer's cells from the top left. It unpacks at most one more than it should have.
func (l layer) cells(want int) (cells []uint32, err error) {
	if l.Encoding != "base64" {
		if json.Unmarshal(l.Data, &cells) != nil {
			return nil, errors.New(`its "data" is not a list of tile numbers`)
		}
		return cells, nil
	}
	var packed []byte
	if json.Unmarshal(l.Data, &packed) != nil {
		return nil, errors.New(`its "data" is not base64`)
	}
	var src io.Reader = bytes.NewReader(packed)
	switch l.Compression {
	case "":
	case "gzip":
		src, err = gzip.NewReader(src)
	case "zlib":
		src, err = zlib.NewReader(src)
	default:
		return nil, fmt.Errorf("it is compressed with %q: choose CSV, gzip or zlib as the map's tile layer format", l.Compression)
	}
	var raw []byte
	if err == nil {
		raw, err = io.ReadAll(io.LimitReader(src, int64(4*(want+1))))
	}
	if err != nil {
		return nil, fmt.Errorf("its data is damaged: %w", err)
	}
	for ; len(raw) >= 4; raw = raw[4:] {
		cells = append(cells, binary.LittleEndian.Uint32(raw))
	}
	return cells, nil
}

func (t *tiledMap) tile(cell uint32) (physics.Tile, error) {
	if cell&numberBits == 0 {
		return physics.Empty, nil
	}
	name, err := t.classOf(cell & numberBits)
	if err != nil {
		return 0, err
	}
	switch name {
	case "solid":
		return physics.Solid, nil
	case "platform":
		return physics.Platform, nil
	case "slope-up":
		return slope(true, cell), nil
	case "slope-down":
		return slope(false, cell), nil
	}
	return 0, fmt.Errorf("its class is %q, and must be solid, platform, slope-up or slope-down", name)
}

// classOf returns the class of a tile, by its number in the map.
func (t *tiledMap) classOf(number uint32) (string, error) {
	var owner *tileset
	for i, set := range t.Tilesets {
		if set.FirstGID <= number && (owner == nil || set.FirstGID > owner.FirstGID) {
			owner = &t.Tilesets[i]
		}
	}
	if owner == nil {
		return "", errors.New("it is in no tileset")
	}
	if owner.Source != "" {
		return "", fmt.Errorf(`its tileset is the separate file %q: in Tiled, press "Embed Tileset"`, owner.Source)
	}
	for _, tile := range owner.Tiles {
		if tile.ID == number-owner.FirstGID {
			return tile.name(), nil
		}
	}
	return "", nil
}

// slope returns a slope whose rock is at the lower right or left, after the cell's flips.
func slope(right bool, cell uint32) physics.Tile {
	lower := true
	if cell&flipDiagonal != 0 {
		right, lower = lower, right
	}
	right = right != (cell&flipHorizontal != 0)
	lower = lower != (cell&flipVertical != 0)
	switch {
	case lower && right:
		return physics.SlopeLowerRight
	case lower:
		return physics.SlopeLowerLeft
	case right:
		return physics.SlopeUpperRight
	}
	return physics.SlopeUpperLeft
}
