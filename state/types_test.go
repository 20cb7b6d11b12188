package state_test

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

// celsius is a float that marshals itself.
type celsius struct{ Degrees float64 }

var errTooCold = errors.New("below absolute zero")

func (c celsius) MarshalBinary() ([]byte, error) { return c.AppendBinary(nil) }

func (c celsius) AppendBinary(buf []byte) ([]byte, error) {
	if c.Degrees < -273.15 {
		return nil, errTooCold
	}
	return binary.BigEndian.AppendUint64(buf, math.Float64bits(c.Degrees)), nil
}

// UnmarshalBinary is lax, as many are: it ignores what follows the number.
func (c *celsius) UnmarshalBinary(data []byte) error {
	if len(data) < 8 {
		return errors.New("too short")
	}
	c.Degrees = math.Float64frombits(binary.BigEndian.Uint64(data))
	return nil
}

type cell struct {
	X int8
	_ int8
	Y int32
}

type tree struct {
	Label uint8
	Kids  []tree
}

type point struct{ X, Y fixed.Num }

type unit struct {
	Alive bool
	Pos   point
	HP    int16
	Path  []point
	Team  uint8
	ID    uint32
}

// world has every kind of state.
type world struct {
	Flag   bool
	I8     int8
	I16    int16
	I32    int32
	I64    int64
	I      int
	U8     uint8
	U16    uint16
	U32    uint32
	U64    uint64
	U      uint
	Name   string
	Grid   [2][3]cell
	Units  []unit
	Ints   []int
	Marks  []struct{}
	Scores map[string]int32
	Cells  map[cell][]bool
	Set    map[int]struct{}
	Tree   tree
	Heat   celsius
	Cache  *int `instep:"-"`
}

func randomWorld(seed uint64) *world {
	w := new(world)
	randomize(rand.New(rand.NewPCG(seed, 0)), reflect.ValueOf(w).Elem(), 0)
	return w
}

func codec[T any](tb testing.TB) state.Codec[T] {
	tb.Helper()
	c, err := state.For[T]()
	require.NoError(tb, err)
	return c
}

func of(tb testing.TB, pointer any) state.Value {
	tb.Helper()
	v, err := state.Of(pointer)
	require.NoError(tb, err)
	return v
}

func encode[T any](tb testing.TB, v T) []byte { return codec[T](tb).Append(nil, &v) }

func reparse(tb testing.TB, s *state.Schema) *state.Schema {
	data, err := s.MarshalBinary()
	require.NoError(tb, err)
	parsed, err := state.ParseSchema(data)
	require.NoError(tb, err)
	return parsed
}

func lines(differences []state.Difference) (text []string) {
	for _, d := range differences {
		text = append(text, d.String())
	}
	return text
}
