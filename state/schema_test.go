package state_test

import (
	"bytes"
	"encoding/binary"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/state"
)

func TestTheFingerprintIgnoresGoNamesAndWhatIsNotState(t *testing.T) {
	type id uint8
	type branch struct {
		Label id
		_     int64
		Image *int `instep:"-"`
		Empty struct{}
		Kids  []branch
	}
	schema := codec[branch](t).Schema()
	assert.Equal(t, codec[tree](t).Schema().Fingerprint(), schema.Fingerprint())
	assert.Equal(t, "struct{Label uint8; Kids []struct{Label uint8; Kids ^0}}", reparse(t, schema).String())
}

func TestCompareNamesEachChangeOfLayout(t *testing.T) {
	type before struct {
		Old   bool
		Ships [2]struct{ HP, Fuel int32 }
		Score map[string]int64
		Tree  tree
	}
	type after struct {
		Ships [4]struct{ Fuel, HP int32 }
		Score map[uint8]fixed.Num
		Tree  tree
		New   []string
	}
	a, b := codec[before](t).Schema(), codec[after](t).Schema()
	assert.NotEqual(t, a.Fingerprint(), b.Fingerprint())
	assert.Equal(t, []string{
		"Old: bool vs missing",
		"Ships: length 2 vs length 4",
		"Ships[].HP: field 1 of 2 vs moved to 2 of 2",
		"Ships[].Fuel: field 2 of 2 vs moved to 1 of 2",
		"Score[key]: string vs uint8",
		"Score[]: int64 vs fixed.Num",
		"New: missing vs []string",
	}, lines(a.Compare(b)))
}

func TestDiffReadsWell(t *testing.T) {
	type game struct {
		Ships  [2]struct{ Pos point }
		Log    []string
		Hits   []int8
		Scores map[string]int
		Cells  map[cell]bool
		Heat   celsius
	}
	long := strings.Repeat("-", 100)
	a := game{Log: []string{long + "a" + long}, Scores: map[string]int{"a": 1, "b": 2}, Cells: map[cell]bool{{X: -1}: true}}
	b := game{Log: []string{long + "b" + long, "\x1b[0m"}, Hits: []int8{}, Scores: map[string]int{"b": 3, "c": 4}, Cells: map[cell]bool{{X: -1}: false}, Heat: celsius{2}}
	a.Ships[1].Pos.X, b.Ships[1].Pos.X = fixed.Ratio(13, 4), fixed.Ratio(13, 4)+fixed.Epsilon
	assert.Equal(t, []string{
		"Ships[1].Pos.X: 3.25 vs 3.2500000002",
		"Log: length 1 vs length 2",
		`Log[0]: ..."` + long[:30] + "a" + long[:29] + `"... vs ..."` + long[:30] + "b" + long[:29] + `"...`,
		`Log[1]: missing vs "\x1b[0m"`,
		"Hits: nil vs empty",
		`Scores["a"]: 1 vs missing`,
		`Scores["b"]: 2 vs 3`,
		`Scores["c"]: missing vs 4`,
		"Cells[{X:-1 Y:0}]: true vs false",
		"Heat: 0x0000000000000000 vs 0x4000000000000000",
	}, lines(codec[game](t).Diff(&a, &b)))
	assert.Equal(t, []string{"1 vs 2"}, lines(codec[int](t).Diff(new(1), new(2))))
}

func TestDiffIsBoundedInCountAndText(t *testing.T) {
	rows := [][]byte{bytes.Repeat([]byte{1}, 1000)}
	c := codec[[][]byte](t)
	assert.Len(t, c.Diff(&rows, &[][]byte{make([]byte, 1000)}), state.MaxDifferences)
	assert.Len(t, c.Diff(&rows, &[][]byte{})[1].A, 123)

	deep := func(label uint8) *tree {
		root := tree{Label: label}
		for range 500 {
			root = tree{Kids: []tree{root}}
		}
		return &root
	}
	assert.Len(t, codec[tree](t).Diff(deep(1), deep(2))[0].Path, 1027)
}

func TestToolsShowAValueFromItsSchemaAlone(t *testing.T) {
	type order struct {
		Aim   [2]fixed.Num
		Say   string
		Units []uint16
		None  []int
		Flags map[int8]bool
	}
	schema := reparse(t, codec[order](t).Schema())
	data := encode(t, order{[2]fixed.Num{-fixed.Epsilon, fixed.Min - 1}, "a\"\n", []uint16{4, 5}, nil, map[int8]bool{-1: true}})

	text, err := schema.AppendJSON([]byte("> "), data)
	require.NoError(t, err)
	assert.Equal(t, `> {"Aim":[-0.00000000023283064365386962890625,-2147483648],"Say":"a\"\n","Units":[4,5],"None":null,"Flags":{"-1":true}}`, string(text))

	leaves, err := schema.Leaves(data)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{
		"Aim[0]": "-0.0000000002", "Aim[1]": "-2147483648", "Say": `"a\"\n"`, "Units[0]": "4", "Units[1]": "5", "None": "nil", "Flags[-1]": "true",
	}, maps.Collect(leaves))
	for path := range leaves {
		assert.Equal(t, "Aim[0]", path, "it starts again, and can stop")
		break
	}

	columns, err := schema.Columns()
	require.NoError(t, err)
	row, err := schema.AppendRow(nil, data)
	require.NoError(t, err)
	assert.Equal(t, []string{"Aim[0]", "Aim[1]", "Say", "Units", "None", "Flags"}, columns)
	assert.Equal(t, []string{"-0.0000000002", "-2147483648", "a\"\n", "[4,5]", "null", `{"-1":true}`}, row)

	_, err = schema.Diff(data, data[1:])
	assert.ErrorContains(t, err, "second value")
	_, err = codec[[1 << 20]byte](t).Schema().Columns()
	assert.ErrorContains(t, err, "use JSON")
}

func TestParseSchemaNamesWhatIsWrong(t *testing.T) {
	const boolean, array, slice, dict, record, recursion = 1, 15, 16, 17, 18, 19
	huge := binary.AppendUvarint([]byte{array}, 1<<30)
	for want, data := range map[string][]byte{
		"empty":               {},
		"upgrade":             {2, boolean},
		"cut short":           {1, slice},
		"up to version 2":     {3, boolean},
		"unknown kind 25":     {2, 25},
		"a float":             {2, dict, 20, boolean},
		"out of order":        {2, 23, 2, 1, 'B', boolean, 1, 'A', boolean},
		"follow":              {1, boolean, boolean},
		"unknown kind 20":     {1, 20},
		"no enclosing":        {1, slice, recursion, 1},
		"map key":             {1, dict, slice, boolean, boolean},
		"array holds nothing": {1, array, 9, record, 0},
		"A holds nothing":     {1, record, 1, 0, 1, 'A', record, 0},
		`"\x1b"`:              {1, record, 1, 0, 1, 0x1b, boolean},
		"repeated":            {1, record, 2, 0, 1, 'A', boolean, 0, 1, 'A', boolean},
		"shortest":            {1, array, 0x81, 0, boolean},
		"over the limit of 6": {1, record, 0xff, 0xff, 0x7f},
		"over the limit of 1": make([]byte, 1<<20+1),
		"over 1 GiB":          bytes.Join([][]byte{{1}, huge, huge, {boolean}}, nil),
		"over 64 deep":        append([]byte{1}, bytes.Repeat([]byte{slice}, 100)...),
	} {
		_, err := state.ParseSchema(data)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParseSchema(f *testing.F) {
	var pool state.Pool[tree]
	pool.Add(tree{Kids: []tree{{}}})
	for _, v := range []state.Value{of(f, randomWorld(1)), of(f, &pool), of(f, &map[cell][]string{{}: {"a"}}), of(f, new(bool)), of(f, newCamp())} {
		schema, _ := v.Schema().MarshalBinary()
		f.Add(schema, v.Append(nil), v.New().Append(nil))
	}
	known := codec[world](f).Schema()
	f.Fuzz(func(t *testing.T, form, a, b []byte) {
		schema, err := state.ParseSchema(form)
		if err != nil {
			return
		}
		require.NotEmpty(t, schema.String())
		require.Empty(t, schema.Compare(schema))
		require.Equal(t, schema.Fingerprint() == known.Fingerprint(), len(schema.Compare(known)) == 0)
		if _, err := schema.Diff(a, a); err == nil {
			readEveryWay(t, schema, a)
		}
		if diff, err := schema.Diff(a, b); err == nil {
			require.Equal(t, bytes.Equal(a, b), len(diff) == 0)
		}
	})
}
