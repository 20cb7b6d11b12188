package delta_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/hosted/delta"
	"github.com/instep-netcode/instep/state"
)

// FuzzDiff holds that any two strings have a patch, under any schema.
func FuzzDiff(f *testing.F) {
	d := newDice(1)
	w := struct {
		Squads []squad
		ByName map[string][]uint16
		Queue  [3]unit
		Blob   blob
	}{Squads: several(3, d.squad), ByName: map[string][]uint16{"a": {1}, "b": nil}, Blob: blob{d.bytes(200)}}
	addChange(f, &w, func() {
		w.Squads, w.Blob.bytes, w.ByName["ab"] = w.Squads[1:], w.Blob.bytes[5:190], []uint16{2}
	})
	a := armory{Chain: &chain{Next: &chain{}}, Weapons: []weapon{sword{1}, &bow{}}}
	a.Ordered.Set(1, d.unit())
	addChange(f, &a, func() {
		a.Chain, a.Weapons = a.Chain.Next, a.Weapons[1:]
		a.Ordered.Set(0, d.unit())
	})
	f.Fuzz(func(t *testing.T, form, base, next []byte) {
		if schema, err := state.ParseSchema(form); err == nil {
			roundTrip(t, delta.New(schema), base, next)
		}
	})
}

func addChange[T any](f *testing.F, value *T, change func()) {
	v, err := state.Of(value)
	require.NoError(f, err)
	form, err := v.Schema().MarshalBinary()
	require.NoError(f, err)
	_, base, next := encodings(f, value, change)
	f.Add(form, base, next)
}

// FuzzApply holds that no patch panics, goes over the limit, or shows what the buffer held before.
func FuzzApply(f *testing.F) {
	f.Add([]byte("0123456789"), []byte{4, 2, 1 << 2, 'x', 0, 2<<2 | 1, 1, 2<<2 | 2, 2, 9<<2 | 3})
	f.Fuzz(func(t *testing.T, base, patch []byte) {
		const limit = 500
		fresh, err := delta.Apply(nil, base, patch, limit)
		reused, again := delta.Apply(newDice(1).bytes(limit)[:0], base, patch, limit)
		require.Equal(t, err, again)
		require.Equal(t, string(fresh), string(reused))
		require.LessOrEqual(t, len(fresh), limit)
	})
}
