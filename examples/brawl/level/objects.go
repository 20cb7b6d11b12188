package level

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/instep-netcode/instep/fixed"
)

type object struct {
	class
	ID                  int
	GID                 uint32
	Name, Template      string
	X, Y, Width, Height fixed.Num
	Rotation            fixed.Num
	Text                json.RawMessage
	Properties          []struct {
		Name  string
		Value json.RawMessage
	}
}

func (t *tiledMap) addObjects(m *Map, objects []object, offset fixed.Vec2) error {
	for _, o := range objects {
		if o.Text != nil {
			continue // a note that the map's author has left
		}
		if err := t.addObject(m, o, offset); err != nil {
			return fmt.Errorf("object %d: %w", o.ID, err)
		}
	}
	return nil
}

func (t *tiledMap) addObject(m *Map, o object, offset fixed.Vec2) error {
	switch {
	case o.Template != "":
		return errors.New(`it comes from a template: in Tiled, choose "Detach"`)
	case o.Rotation != 0:
		return errors.New("it cannot be rotated")
	}
	if o.GID != 0 {
		o.Y -= o.Height // Tiled places the picture of a tile by its lower edge
	}
	tileWidth, tileHeight := fixed.Int(t.TileWidth), fixed.Int(t.TileHeight)
	top := fixed.V2((offset.X + o.X + o.Width/2).Div(tileWidth), fixed.Int(t.Height)-(offset.Y+o.Y).Div(tileHeight))
	foot := top.Sub(fixed.V2(0, o.Height.Div(tileHeight)))

	switch kind := cmp.Or(o.name(), fold(o.Name)); kind {
	case "spawn":
		m.Spawns = append(m.Spawns, foot)
	case "crate", "bomb":
		m.Crates = append(m.Crates, Crate{Foot: foot, Bomb: kind == "bomb"})
	case "lift":
		lift := Lift{Start: top, Width: o.Width.Div(tileWidth), Seconds: 6 * fixed.One}
		if err := o.readNumbers(map[string]*fixed.Num{"right": &lift.Travel.X, "up": &lift.Travel.Y, "seconds": &lift.Seconds}); err != nil {
			return err
		}
		m.Lifts = append(m.Lifts, lift)
	default:
		return fmt.Errorf("its class is %q, and must be spawn, crate, bomb or lift", kind)
	}
	return nil
}

// readNumbers stores a lift's properties by their names.
func (o object) readNumbers(into map[string]*fixed.Num) error {
	for _, p := range o.Properties {
		number := into[fold(p.Name)]
		if number == nil {
			return fmt.Errorf("it has the property %q, and a lift has only right, up and seconds", p.Name)
		}
		if json.Unmarshal(p.Value, number) != nil {
			return fmt.Errorf("its property %q must be a number, such as 2.5", p.Name)
		}
	}
	return nil
}
