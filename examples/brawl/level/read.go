package level

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFile is the most bytes in a map's file.
const MaxFile = 1 << 20

//go:embed maps/*.tmj
var files embed.FS

// Builtin returns the arenas that come with the game.
func Builtin() []Map {
	var maps []Map
	for _, name := range []string{"lagoon", "ferry", "peak"} {
		data, _ := files.ReadFile("maps/" + name + ".tmj") // Read reports a missing file as empty
		m, err := Read(bytes.NewReader(data), name)
		if err != nil {
			panic(err)
		}
		maps = append(maps, m)
	}
	return maps
}

// Open reads a map's file, and names the map after it.
func Open(path string) (Map, error) {
	file, err := os.Open(path)
	if err != nil {
		return Map{}, err
	}
	defer file.Close()
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	m, err := Read(file, strings.ToValidUTF8(name[:min(len(name), MaxName)], ""))
	if err != nil {
		return Map{}, fmt.Errorf("level %s: %w", path, err)
	}
	return m, nil
}

// Read reads a map that Tiled has saved as JSON.
func Read(src io.Reader, name string) (Map, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(src, unicode.BOMOverride(transform.Nop)), MaxFile+1))
	if err != nil {
		return Map{}, err
	}
	text := bytes.TrimSpace(data)
	switch {
	case len(data) > MaxFile:
		return Map{}, fmt.Errorf("the file is larger than %d bytes", MaxFile)
	case len(text) == 0:
		return Map{}, errors.New("the file is empty")
	case text[0] == '<':
		return Map{}, errors.New(`the file is XML: in Tiled, save it as "JSON map files"`)
	}
	var file tiledMap
	if err := json.Unmarshal(data, &file); err != nil {
		return Map{}, explain(err, data)
	}
	m, err := file.convert()
	if err != nil {
		return Map{}, err
	}
	m.Name = name
	return m, m.Check()
}

// explain puts an error of package json in the terms of the file.
func explain(err error, data []byte) error {
	line := func(offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not JSON: %w", line(e.Offset), err)
	}
	e, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case e.Field == "":
		return fmt.Errorf("the file holds a JSON %s, and no Tiled map", e.Value)
	}
	return fmt.Errorf("line %d: %q must be %s, and is a JSON %s", line(e.Offset), strings.ToLower(e.Field), kinds[e.Type.Kind()], e.Value)
}

var kinds = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Uint32: "a whole number from 0", reflect.Int64: "a number",
	reflect.String: "text", reflect.Slice: "a list", reflect.Struct: "an object",
}
