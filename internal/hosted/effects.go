package hosted

import (
	"fmt"
	"reflect"

	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// Effect is an [instep.Effect] on its way to a client.
type Effect struct {
	Type uint32 // a hash of its type's name
	Data []byte
}

// effectType is where effects of one type are encoded and decoded.
type effectType struct {
	id      uint32
	scratch reflect.Value
	value   state.Value
	err     error // why it cannot be sent
}

// Effects knows the types of a game's effects: those that it was told of, and
// those that it has seen.
type Effects struct {
	byType map[reflect.Type]*effectType
	byID   map[uint32]*effectType
}

func (x *Effects) typeOf(e instep.AnyEffect) *effectType {
	goType := reflect.TypeOf(e)
	if t := x.byType[goType]; t != nil {
		return t
	}
	if x.byType == nil {
		x.byType, x.byID = map[reflect.Type]*effectType{}, map[uint32]*effectType{}
	}
	pointer := reflect.New(goType)
	t := &effectType{id: uint32(xxh3.HashString(goType.Name())), scratch: pointer.Elem()}
	if t.value, t.err = state.Of(pointer.Interface()); t.err != nil {
		t.err = fmt.Errorf("effect %v cannot be sent to clients: %w", goType, t.err)
	} else {
		x.byID[t.id] = t
	}
	x.byType[goType] = t
	return t
}

// Learn makes an effect's type known, and says why if it cannot be sent.
func (x *Effects) Learn(e instep.AnyEffect) error { return x.typeOf(e).err }

// Encode sets *to, reusing its memory, from an effect that Learn has accepted.
func (x *Effects) Encode(to *Effect, e instep.AnyEffect) {
	t := x.typeOf(e)
	t.scratch.Set(reflect.ValueOf(e))
	to.Type, to.Data = t.id, t.value.Append(to.Data[:0])
}

// Decode returns an effect, as Fired, if it is sound and of a known type.
func (x *Effects) Decode(e Effect) (instep.AnyEffect, bool) {
	t := x.byID[e.Type]
	if t == nil || t.value.Decode(e.Data) != nil {
		return nil, false
	}
	return t.scratch.Interface().(instep.AnyEffect).With(instep.Fired), true
}
