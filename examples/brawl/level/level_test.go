package level_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/instep-netcode/instep/examples/brawl/level"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/physics"
)

const (
	floor  = `"data": [0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0, 0,0,0,2,2,0,0,0, 0,3,1,1,1,1,4,0, 1,1,1,1,1,1,1,1]`
	sample = `{"type": "map", "orientation": "orthogonal", "infinite": false, "width": 8, "height": 8, "tilewidth": 16, "tileheight": 16,
"tilesets": [{"firstgid": 1, "tiles": [{"id": 0, "type": "solid"}, {"id": 1, "type": "platform"}, {"id": 2, "type": "slope-up"}, {"id": 3, "type": "slope-down"}]}],
"layers": [{"name": "ground", "type": "tilelayer", ` + floor + `},
{"name": "things", "type": "objectgroup", "objects": [
{"id": 1, "type": "spawn", "x": 40, "y": 96},
{"id": 2, "type": "bomb", "x": 80, "y": 80, "width": 16, "height": 16},
{"id": 3, "type": "lift", "x": 16, "y": 32, "width": 32, "height": 4, "properties": [{"name": "right", "value": 2.5}]}]}]}`
)

func read(text string) (level.Map, error) { return level.Read(strings.NewReader(text), "sample") }

// edited returns the sample with some text replaced.
func edited(t *testing.T, pairs ...string) string {
	text := strings.NewReplacer(pairs...).Replace(sample)
	require.NotEqual(t, sample, text)
	return text
}

// packed returns the sample's tiles in base64, behind a compressor.
func packed[W io.WriteCloser](t *testing.T, name string, compress func(io.Writer) W) string {
	var cells []uint32
	require.NoError(t, json.Unmarshal([]byte(strings.TrimPrefix(floor, `"data":`)), &cells))
	var data bytes.Buffer
	w := compress(&data)
	require.NoError(t, binary.Write(w, binary.LittleEndian, cells))
	require.NoError(t, w.Close())
	return fmt.Sprintf(`"encoding": "base64", "compression": %q, "data": %q`, name, base64.StdEncoding.EncodeToString(data.Bytes()))
}

func TestAMapIsRead(t *testing.T) {
	m, err := read(sample)
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("........\n", 5)+"..1==b..\n./####\\.\n########\n"+
		"a lift at tile 2, 2, 2 wide, goes 2.5 right and 0 up, and back, in 6 s\n", m.Sketch())
	assert.Equal(t, []fixed.Vec2{fixed.V2(5*fixed.Half, 2*fixed.One)}, m.Spawns)
	assert.Equal(t, []level.Crate{{Foot: fixed.V2(11*fixed.Half, 2*fixed.One), Bomb: true}}, m.Crates)
}

func TestOtherWaysToSaveAMapGiveTheSame(t *testing.T) {
	want, err := read(sample)
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"a byte order mark": "\ufeff" + sample,
		"UTF-16":            wide,
		"CRLF":              edited(t, "\n", "\r\n"),
		"zlib":              edited(t, floor, packed(t, "zlib", zlib.NewWriter)),
		"gzip":              edited(t, floor, packed(t, "gzip", gzip.NewWriter)),
		"Tiled 1.9":         edited(t, `"type": "spawn"`, `"class": "spawn"`, `"type": "solid"`, `"class": "solid"`),
		"case and spaces":   edited(t, `"spawn"`, `"Spawn "`, `"solid"`, `" SOLID"`, `"right"`, `"Right"`),
		"a name, no class":  edited(t, `"type": "bomb"`, `"type": "", "name": "bomb"`),
		"a flipped slope":   edited(t, "1,4,0", "1,2147483651,0"),
		"a tile object":     edited(t, `"x": 80, "y": 80`, `"gid": 1, "x": 80, "y": 96`),
		"a note":            edited(t, `{"id": 1, "type": "spawn"`, `{"id": 9, "text": {"text": "hi"}}, {"id": 1, "type": "spawn"`),
		"a hidden layer":    edited(t, `"layers": [`, `"layers": [{"type": "tilelayer", "visible": false, "data": [9]}, `),
		"a moved group": edited(t, `{"name": "things",`, `{"type": "group", "offsetx": 8, "layers": [{"offsetx": -8,`,
			`}]}]}]}`, `}]}]}]}]}`),
	} {
		got, err := read(text)
		if assert.NoError(t, err, name) {
			assert.Equal(t, want, got, name)
		}
	}
}

func TestSlopesFollowTheirFlips(t *testing.T) {
	for flips, want := range map[uint32]physics.Tile{
		0b000: physics.SlopeLowerLeft, 0b100: physics.SlopeLowerRight, 0b010: physics.SlopeUpperLeft, 0b110: physics.SlopeUpperRight,
		0b001: physics.SlopeUpperRight, 0b101: physics.SlopeUpperLeft, 0b011: physics.SlopeLowerRight, 0b111: physics.SlopeLowerLeft,
	} {
		m, err := read(strings.Replace(sample, "1,4,0", fmt.Sprintf("1,%d,0", flips<<29|4), 1))
		require.NoError(t, err)
		assert.Equal(t, want, m.At(6, 1), "%03b", flips)
	}
}

func TestABadFileIsToldWhatIsWrong(t *testing.T) {
	spawn := `{"id": 1, "type": "spawn", "x": 40, "y": 96},`
	for want, text := range map[string]string{
		"is empty":                   " \n",
		"is XML":                     `<?xml version="1.0"?><map/>`,
		"larger than 1048576":        sample + strings.Repeat(" ", level.MaxFile),
		"line 3 is not JSON":         sample[:400],
		"holds a JSON array":         "[]",
		`no "layers"`:                "{}",
		"is a tileset":               `{"type": "tileset"}`,
		`1: "width" must be a whole`: edited(t, `"width": 8`, `"width": "8"`),
		"must be orthogonal":         edited(t, "orthogonal", "isometric"),
		"it is infinite":             edited(t, "false", "true"),
		"2000000000 by 8 tiles":      edited(t, `"width": 8`, `"width": 2000000000`),
		"0 by 16 pixels":             edited(t, `"tilewidth": 16`, `"tilewidth": 0`),
		"the map's 9 by 8 tiles":     edited(t, `"width": 8`, `"width": 9`),
		"not a list of tile numbers": edited(t, "1,4,0", "1,-4,0"),
		"not base64":                 edited(t, floor, `"encoding": "base64", "data": "!"`),
		"data is damaged":            edited(t, floor, packed(t, "gzip", zlib.NewWriter)),
		`compressed with "zstd"`:     edited(t, floor, packed(t, "zstd", zlib.NewWriter)),
		"cannot have an offset":      edited(t, floor, `"offsety": 3, `+floor),
		"Embed Tileset":              edited(t, `"firstgid": 1`, `"firstgid": 1, "source": "tiles.tsj"`),
		"in no tileset":              edited(t, `"firstgid": 1`, `"firstgid": 3`),
		`layer "ground": tile 6, 6: its class is ""`: edited(t, "1,4,0", "1,5,0"),
		`object 1: its class is "spwan\x1b"`:         edited(t, `"spawn"`, `"spwan\u001b"`),
		"from a template":                            edited(t, `"type": "bomb"`, `"template": "bomb.tj"`),
		"cannot be rotated":                          edited(t, `"type": "lift"`, `"type": "lift", "rotation": 30`),
		"nowhere to start":                           edited(t, spawn, ""),
		"it has 9 spawns":                            edited(t, spawn, strings.Repeat(spawn, 9)),
		"spawn at tile 2, 7 is inside the rock":      edited(t, `"y": 96`, `"y": 112`),
		"outside the map":                            edited(t, `"x": 40`, `"x": 400`),
		"leaves the map":                             edited(t, "2.5", "25"),
		`the property "speed"`:                       edited(t, `"right"`, `"speed"`),
		"must be a number":                           edited(t, "2.5", `"2,5"`),
		`0.00 "seconds"`:                             edited(t, `"right", "value": 2.5`, `"seconds", "value": 0`),
	} {
		_, err := read(text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	file, err := os.ReadFile("maps/ferry.tmj")
	require.NoError(f, err)
	f.Add(string(file))
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := read(text); err == nil {
			assert.GreaterOrEqual(t, len(m.Sketch()), len(m.Tiles))
		}
	})
}
