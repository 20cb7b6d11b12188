package state_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/state"
)

// gear has a variant for each way in which Go stores a value in an interface.
type gear any

type (
	axe  struct{ Edge int16 }
	bag  struct{ Inside []gear }
	bow  struct{ Arrows uint8 }
	fist struct{}
	lamp struct {
		Oil   string
		Glows int8 `instep:"-"`
	}
	rope struct {
		Knot *uint8 `instep:"owned"`
	}
	runes map[uint8]bool
)

// gearTypes is in the order of the names, and the registering is not.
var gearTypes = typesOf(axe{}, bag{}, &bow{}, fist{}, lamp{}, rope{}, runes{})

func init() { state.Register[gear](runes{}, &bow{}, axe{}, fist{}, lamp{}, rope{}, bag{}) }

type slot struct{ Held gear }

type chain struct {
	Label uint8
	Next  *chain `instep:"owned"`
}

type ledger = state.Map[int8, []bool]

type vec struct{ X, Y float64 }

type scout struct {
	Pos    vec
	Weapon gear
	Friend *scout `instep:"owned"`
}

type camp struct {
	Heat   float32  `instep:"float"`
	Scouts []*scout `instep:"float, owned"`
	Stock  state.Map[string, int16]
}

func newCamp() *camp {
	c := &camp{Heat: 0.1, Scouts: []*scout{{Pos: vec{1.5, math.Inf(-1)}, Weapon: &bow{3}}, nil, {Weapon: axe{7}}}}
	c.Stock.Set("wood", 2)
	c.Stock.Set("iron", 1)
	return c
}

func TestTheBytesOfTheOptInKindsArePinned(t *testing.T) {
	type edge any
	state.Register[edge](&bow{}, axe{})
	type example struct {
		F float32 `instep:"float"`
		P *int8   `instep:"owned"`
		I edge
		M state.Map[uint8, bool]
	}
	v := example{F: 1.5, P: new(int8(-1)), I: &bow{3}}
	v.M.Set(9, true)
	v.M.Set(2, false)
	schema, _ := codec[example](t).Schema().MarshalBinary()
	assert.Equal(t, "0000c03f"+"01ff"+"020103"+"0309010200", hex.EncodeToString(encode(t, v)))
	assert.Equal(t, "021204"+"00014614"+"0001501602"+"0001491702"+"03617865120100044564676503"+"03626f7716120100064172726f777307"+"00014d180701", hex.EncodeToString(schema))
	assert.Equal(t, 2, codec[example](t).Schema().Version())
	assert.Equal(t, 1, codec[world](t).Schema().Version())
}

func TestAllNaNsEncodeAlikeAndOtherFloatsKeepTheirBits(t *testing.T) {
	type body struct {
		Alive bool
		Mass  float32
		Pos   vec
	}
	type space struct {
		One    float64
		Bodies []body
		Field  []float32
	}
	type root struct {
		space `instep:"float"`
	}
	filled := func(wide float64, narrow float32) *root {
		s := space{One: wide, Bodies: make([]body, 40), Field: make([]float32, 300_000)}
		s.Bodies[33], s.Field[299_999] = body{Mass: narrow, Pos: vec{Y: wide}}, narrow
		return &root{s}
	}
	c := codec[root](t)
	intel := filled(math.Float64frombits(0xfff8<<48), math.Float32frombits(0xffc0_0000))
	signalling := filled(math.Float64frombits(0x7ff0<<48|1), math.Float32frombits(0x7f80_0001))
	assert.Equal(t, referenceAppend(nil, reflect.ValueOf(intel.space)), c.Append(nil, signalling))
	assert.Equal(t, c.Hash(intel), c.Hash(signalling))
	assert.Empty(t, c.Diff(intel, signalling))

	data := c.Append(nil, intel)
	require.NoError(t, c.Decode(new(root), data))
	data[0] = 1
	assert.ErrorContains(t, c.Decode(new(root), data), "at space.One: a NaN has the bits")

	assert.Equal(t, []string{"space.One: 0 vs -0", "space.Bodies[33].Pos.Y: 0 vs -0"}, lines(c.Diff(filled(0, 0), filled(math.Copysign(0, -1), 0))))
}

func TestOptInKindsAreShownByField(t *testing.T) {
	a, b := newCamp(), newCamp()
	b.Heat = 0.2
	b.Scouts[0].Weapon.(*bow).Arrows--
	b.Scouts[1] = &scout{}
	b.Scouts[2].Weapon = fist{}
	b.Stock.Delete("wood")
	b.Stock.Set("wood", 3)
	b.Stock.Set("gold", 4)
	c := codec[camp](t)
	assert.Equal(t, []string{
		"Heat: 0.1 vs 0.2",
		"Scouts[0].Weapon.(bow).Arrows: 3 vs 2",
		"Scouts[1]: nil vs &{Pos:{X:0 Y:0} Weapon:nil Friend:nil}",
		"Scouts[2].Weapon: axe({Edge:7}) vs fist({})",
		"Stock: length 2 vs length 3",
		`Stock: "wood" before "iron" vs "iron" before "wood"`,
		`Stock["wood"]: 2 vs 3`,
		`Stock["gold"]: missing vs 4`,
	}, lines(c.Diff(a, b)))

	schema, data := reparse(t, c.Schema()), c.Append(nil, a)
	text, err := schema.AppendJSON(nil, data)
	require.NoError(t, err)
	assert.Equal(t, `{"Heat":0.1,"Scouts":[{"Pos":{"X":1.5,"Y":"-Inf"},"Weapon":{"bow":{"Arrows":3}},"Friend":null},null,`+
		`{"Pos":{"X":0,"Y":0},"Weapon":{"axe":{"Edge":7}},"Friend":null}],"Stock":{"wood":2,"iron":1}}`, string(text))
	leaves, err := schema.Leaves(data)
	require.NoError(t, err)
	assert.Subset(t, maps.Collect(leaves), map[string]string{"Scouts[1]": "nil", "Scouts[2].Weapon.(axe).Edge": "7", `Stock["iron"]`: "1"})
}

func TestWhatIsNotOptedInIsRefusedWithSafeAdvice(t *testing.T) {
	type hidden any
	state.Register[hidden](vec{})
	type Inner struct {
		Target *axe
		Kids   []*Inner
	}
	type World struct {
		Pos     vec
		Unowned *axe     `instep:"float"`
		Inner   []*Inner `instep:"owned"`
		Brain   interface{ Think() }
		Hidden  hidden
		Tagged  hidden                      `instep:"float"`
		Pool    state.Pool[*axe]            `instep:"owned"`
		ByAngle state.Map[float32, bool]    `instep:"float"`
		ByOwner map[*axe]bool               `instep:"owned"`
		Typo    float64                     `instep:"Float"`
		Fine    state.Map[string, *float64] `instep:"owned,float"`
	}
	want := map[string]string{
		"Pos.X": `instep:"float"`, "Pos.Y": "fixed.Num", "Unowned": `instep:"owned"`,
		"Inner[].Target": `instep:"owned"`, "Inner[].Kids[]": `instep:"owned"`, "Brain": "state.Register[",
		"Hidden.(vec).X": `instep:"float"`, "Hidden.(vec).Y": `instep:"float"`,
		"ByAngle[key]": "in a key", "ByOwner[key]": "in a key", "Typo": `the tags are instep:"float"`,
	}
	got := refusals(t, new(World))
	assert.Len(t, got, len(want))
	for path, hint := range want {
		assert.Contains(t, got["World."+path], hint, path)
	}
	assert.NotContains(t, got["World.Pos.X"], `instep:"-"`, "a position that is left out would desync")
	assert.Contains(t, got["World.Unowned"], `only if Step never changes it or never reads it, tag it instep:"-"`)
}

func TestAValueThatCannotBeSavedIsNamedByItsPath(t *testing.T) {
	type World struct {
		Leader *scout `instep:"float,owned"`
		Camp   camp
		Bows   []bow
		Spare  bow
		ByName map[string]*bow         `instep:"owned"`
		Racks  state.Map[string, *bow] `instep:"owned"`
		Extra  []*scout                `instep:"float,owned"`
		Self   *World                  `instep:"owned"`
	}
	for want, spoil := range map[string]func(*World){
		"World.Camp.Scouts[2] points to the same memory as World.Leader":      func(w *World) { w.Leader = w.Camp.Scouts[2] },
		"World.Camp.Scouts[0].Friend points back to World.Camp.Scouts[0], in": func(w *World) { w.Camp.Scouts[0].Friend = w.Camp.Scouts[0] },
		"World.Self points back to World, in a cycle":                         func(w *World) { w.Self = w },
		"World.Camp.Scouts[0].Weapon.(bow) points into World.Bows":            func(w *World) { w.Camp.Scouts[0].Weapon = &w.Bows[1] },
		`World.ByName["a"] points into World,`:                                func(w *World) { w.ByName = map[string]*bow{"a": &w.Spare} },
		`World.Racks["b"] points to the same memory as World.Camp.Scouts[0].Weapon.(bow)`: func(w *World) {
			w.Racks.Set("b", w.Camp.Scouts[0].Weapon.(*bow))
		},
		"World.Extra holds owned pointers, but shares": func(w *World) { w.Extra = w.Camp.Scouts },
		"World.Camp.Scouts[2].Weapon.(bag).Inside[0] holds a *state_test.axe, which is not registered": func(w *World) {
			w.Camp.Scouts[2].Weapon = bag{[]gear{&axe{}}}
		},
		"lies over 1,000": func(w *World) {
			for range 1001 {
				w.Leader = &scout{Friend: w.Leader}
			}
		},
	} {
		w := &World{Camp: *newCamp(), Bows: make([]bow, 2)}
		v := of(t, w)
		saved := v.New()
		saved.CopyFrom(v)
		require.NoError(t, v.Check())

		spoil(w)
		err := v.Check()
		require.ErrorContains(t, err, want)
		assert.PanicsWithError(t, err.Error(), func() { v.New().CopyFrom(v) })
		assert.PanicsWithError(t, err.Error(), func() { v.Hash() })
		assert.PanicsWithError(t, err.Error(), func() { codec[World](t).Append(nil, w) })

		v.CopyFrom(saved)
		assert.NoError(t, v.Check(), "a restore mends it")
		assert.Empty(t, v.Diff(saved))
	}
}

func TestPointersSharedManyTimesOverAreFoundAtOnce(t *testing.T) {
	type fork struct {
		Ways [2]*fork `instep:"owned"`
	}
	root := new(fork)
	for range 100 {
		root = &fork{[2]*fork{root, root}}
	}
	assert.ErrorContains(t, of(t, root).Check(), "points to the same memory")
}

func TestARestoreWritesThroughPointersButNeverIntoABox(t *testing.T) {
	c := newCamp()
	c.Scouts[2].Weapon = lamp{Oil: "full"}
	game := of(t, c)
	saved := game.New()
	saved.CopyFrom(game)

	first, held := c.Scouts[0], gear(lamp{Oil: "empty", Glows: 5})
	first.Pos.X, c.Scouts[2].Weapon = 9, held
	game.CopyFrom(saved)
	assert.Same(t, first, c.Scouts[0])
	assert.Equal(t, vec{1.5, math.Inf(-1)}, first.Pos)
	assert.Equal(t, lamp{Oil: "full", Glows: 5}, c.Scouts[2].Weapon)
	assert.Equal(t, lamp{Oil: "empty", Glows: 5}, held)
}

func TestACodecPartsAShallowCopy(t *testing.T) {
	src := &scout{Weapon: bag{[]gear{&bow{1}}}, Friend: &scout{Weapon: rope{new(uint8(2))}}}
	type both struct {
		A, B scout `instep:"float"`
	}
	type one struct {
		scout `instep:"float"`
	}
	dst := one{*src}
	codec[one](t).Copy(&dst, &one{*src})
	assert.Equal(t, *src, dst.scout)
	assert.Empty(t, of(t, &both{*src, dst.scout}).Aliases())
}

func TestOptInKindsAllocateNothingOnceWarm(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector makes sync.Pool drop buffers")
	}
	full, other := newCamp(), newCamp()
	full.Scouts[1] = &scout{Weapon: bag{[]gear{lamp{Oil: "a"}, rope{new(uint8)}, fist{}}}, Friend: new(scout)}
	other.Scouts[0].Weapon, other.Scouts[2].Weapon = axe{1}, &bow{}
	ticks := []state.Value{of(t, full), of(t, new(camp)), of(t, other)}
	saved, loaded, live, joined := ticks[0].New(), ticks[0].New(), of(t, new(camp)), of(t, new(camp))
	c, copied, buf := codec[camp](t), new(camp), []byte(nil)
	save := func() {
		for _, tick := range ticks {
			saved.CopyFrom(tick)
			sink = saved.Hash() + tick.Hash()
		}
	}
	save()
	assert.Zero(t, testing.AllocsPerRun(10, save), "saving parts that come and go")
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		full.Scouts[0].Weapon.(*bow).Arrows++
		full.Scouts[1].Friend.Pos.X++
		live.CopyFrom(ticks[0])
		buf = live.Append(buf[:0])
		c.Copy(copied, full)
		if joined.Decode(buf) != nil || loaded.Decode(buf) != nil || c.Decode(copied, buf) != nil || !c.Equal(copied, full) {
			t.Fail()
		}
	}), "restoring and decoding")
}

func TestRegisterNamesItsMisuse(t *testing.T) {
	type tool any
	state.Register[tool](axe{})
	state.Register[tool](axe{})
	assert.Contains(t, panicText(func() { state.Register(axe{}) }), "needs the interface as its type argument")
	assert.Contains(t, panicText(func() { state.Register[tool](nil) }), "has no type")
	assert.Contains(t, panicText(func() { state.Register[tool](&axe{}) }), "would both be stored as axe")
	assert.Contains(t, panicText(func() { state.Register[tool]([]int{}) }), "no plain name")
	codec[tool](t)
	assert.Contains(t, panicText(func() { state.Register[tool](bow{}) }), "after the interface was first used")
}

func panicText(f func()) (text string) {
	defer func() { text = fmt.Sprint(recover()) }()
	f()
	return ""
}

func TestBadPointersInterfacesAndMapsAreRefused(t *testing.T) {
	assert.ErrorContains(t, codec[chain](t).Decode(new(chain), []byte{0, 2, 0, 0}), "at Next: a pointer starts with 2")
	assert.ErrorContains(t, codec[slot](t).Decode(new(slot), []byte{8}), "type number 8 of 7")
	assert.ErrorContains(t, codec[chain](t).Decode(new(chain), bytes.Repeat([]byte{1}, 4000)), "nest over 1000 deep")
	assert.ErrorContains(t, codec[ledger](t).Decode(new(ledger), []byte{4, 7, 0, 8, 0, 7, 0}), "the key 7 is repeated")
	assert.ErrorContains(t, codec[ledger](t).Decode(new(ledger), []byte{0}), "never nil")
}
