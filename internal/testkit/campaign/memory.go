package campaign

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	"github.com/instep-netcode/instep/state"
)

// checkMemory holds each session to what its settings account for.
func (m *match) checkMemory() {
	for _, p := range m.running() {
		c := p.config
		seats := cmp.Or(c.MaxPlayers, c.Players, 2)
		limit := 100<<10 + 20<<10*len(m.peers) + 100*c.ballast + 1200*c.orders*seats
		if m.vigil != nil { // a long round trip keeps more states, and a large input grows buffers
			const kept = 256 + 128 // an input can stand in each of the timeline's rows, and in each that a client has pending
			limit += 100<<10 + 100*c.ballast + kept*m.vigil.inputsEver
		}
		var session any = p.session
		if h, ok := session.(*hosted); ok {
			session = h.Session
		}
		if size := weigh(reflect.ValueOf(session), map[uintptr]bool{}); size > limit {
			p.violate("holds %d bytes, and should need no more than %d", size, limit)
		}
	}
}

// weigh returns the bytes that a value refers to, short of the game, its loop and the network.
func weigh(v reflect.Value, seen map[uintptr]bool) (size int) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() && !seen[v.Pointer()] && leadsOn(v.Type()) {
			seen[v.Pointer()] = true
			size = int(v.Type().Elem().Size()) + weigh(v.Elem(), seen)
		}
	case reflect.Interface:
		size = weigh(v.Elem(), seen)
	case reflect.Struct:
		for i := range v.NumField() {
			size += weigh(v.Field(i), seen)
		}
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); { // with an iterator, every call would allocate its result
			size += weigh(entry.Key(), seen) + weigh(entry.Value(), seen)
		}
	case reflect.Slice:
		size = v.Cap() * int(v.Type().Elem().Size())
		fallthrough
	case reflect.Array:
		if v.Len() > 0 && leadsOn(v.Type().Elem()) {
			for i := range v.Len() {
				size += weigh(v.Index(i), seen)
			}
		}
	}
	return size
}

// outside names the pointers that lead out of a session.
var outside = []string{"*campaign.World", "*campaign.hostedWorld", "*netsim.Conn", "*virtual.work", "*slog.Logger"}

// leading remembers the answers of leadsOn, by type.
var leading sync.Map

// leadsOn reports whether a value of a type can refer to memory that weigh counts.
func leadsOn(t reflect.Type) (leads bool) {
	if known, ok := leading.Load(t); ok {
		return known.(bool)
	}
	switch t.Kind() {
	case reflect.Pointer:
		leads = !slices.Contains(outside, t.String()) && t.Elem().PkgPath() != reflect.TypeFor[state.Schema]().PkgPath()
	case reflect.Interface, reflect.Map, reflect.Slice:
		leads = true
	case reflect.Array:
		leads = leadsOn(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			leads = leads || leadsOn(f.Type)
		}
	}
	leading.Store(t, leads)
	return leads
}
