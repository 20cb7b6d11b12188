package rules

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/instep-netcode/instep/fixed"
)

const (
	maxKinds     = 32
	maxTableSize = 64 << 10
)

// Kind is a type of unit. In a table, each field goes by its name in lower case.
type Kind struct {
	Name   string
	Share  fixed.Num // of an army, relative to the other kinds
	Health fixed.Num
	Armor  fixed.Num // the share of damage that it ignores; optional
	Radius fixed.Num
	Speed  fixed.Num // per second
	Sight  fixed.Num // how far off it notices an enemy
	Range  fixed.Num // from its edge to the target's
	Damage fixed.Num
	Reload fixed.Num // seconds between attacks
	Splash fixed.Num // if set, it lobs a Shell that hurts every enemy this near; optional
	Prey   string    // the kind against which Damage is multiplied by Bonus; optional
	Bonus  fixed.Num
}

//go:embed units.json
var unitsJSON []byte

// StandardKinds returns the kinds in units.json: pikes beat riders, riders beat
// archers, archers beat pikes, and catapults beat crowds.
func StandardKinds() []Kind {
	kinds, err := ParseKinds(unitsJSON)
	if err != nil {
		panic("units.json: " + err.Error())
	}
	return kinds
}

// stat is a number of a Kind, and the values that it may have.
type stat struct {
	name     string
	value    *fixed.Num
	min, max string
}

func (k *Kind) stats() []stat {
	return []stat{
		{"share", &k.Share, "0.01", "100"},
		{"health", &k.Health, "1", "10000"},
		{"armor", &k.Armor, "0", "0.95"},
		{"radius", &k.Radius, "0.2", "1"},
		{"speed", &k.Speed, "0.1", "15"},
		{"sight", &k.Sight, "1", "30"},
		{"range", &k.Range, "0.1", "30"},
		{"damage", &k.Damage, "0.01", "10000"},
		{"reload", &k.Reload, "0.1", "60"},
		{"splash", &k.Splash, "0", "5"},
		{"bonus", &k.Bonus, "0", "10"},
	}
}

// ParseKinds reads a table like units.json. Its decimals become fixed.Num with no
// float in between, so every machine gets the same bits.
func ParseKinds(table []byte) ([]Kind, error) {
	if len(table) > maxTableSize {
		return nil, fmt.Errorf("the table has %d bytes; the limit is %d", len(table), maxTableSize)
	}
	if !utf8.Valid(table) || bytes.IndexByte(table, 0) >= 0 {
		return nil, errors.New("the table is not UTF-8 text; save it as UTF-8")
	}
	table = bytes.TrimPrefix(table, []byte("\uFEFF"))
	if len(bytes.TrimSpace(table)) == 0 {
		return nil, errors.New("the table is empty; start from a copy of units.json")
	}
	dec := json.NewDecoder(bytes.NewReader(table))
	kinds, err := decodeKinds(dec)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the table ends too soon; look for a missing ] or }")
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("%w; write plain JSON, with decimal points and no comments or trailing commas", err)
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(table[:dec.InputOffset()], []byte("\n")), err)
	}
	if err := checkKinds(kinds); err != nil {
		return nil, err
	}
	return kinds, nil
}

func decodeKinds(dec *json.Decoder) ([]Kind, error) {
	if err := expect(dec, '['); err != nil {
		return nil, err
	}
	var kinds []Kind
	for dec.More() {
		var kind Kind
		if err := kind.decode(dec); err != nil {
			return nil, err
		}
		kinds = append(kinds, kind)
	}
	if err := expect(dec, ']'); err != nil {
		return nil, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more after the closing ]; put every kind in the one list")
	}
	return kinds, nil
}

// decode goes key by key, because json.Unmarshal lets repeated keys and nulls pass.
func (k *Kind) decode(dec *json.Decoder) error {
	fields := map[string]any{"name": &k.Name, "prey": &k.Prey}
	for _, s := range k.stats() {
		fields[s.name] = s.value
	}
	if err := expect(dec, '{'); err != nil {
		return err
	}
	for seen := map[string]bool{}; dec.More(); {
		token, err := dec.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if fields[key] == nil {
			return fmt.Errorf("there is no field %q; use %s", key, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		var value json.RawMessage
		if err := dec.Decode(&value); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		if seen[key] || string(value) == "null" {
			return fmt.Errorf("%s is repeated or null; give it one value", key)
		}
		seen[key] = true
		if err := json.Unmarshal(value, fields[key]); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return expect(dec, '}')
}

func expect(dec *json.Decoder, want json.Delim) error {
	token, err := dec.Token()
	if err == nil && token != want {
		return fmt.Errorf(`found %v in place of %v; the table is a list like [{"name": "pike", ...}]`, token, want)
	}
	return err
}

func checkKinds(kinds []Kind) error {
	if len(kinds) == 0 || len(kinds) > maxKinds {
		return fmt.Errorf("the table has %d kinds; give it 1 to %d", len(kinds), maxKinds)
	}
	index := func(name string) int {
		return slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == name })
	}
	for i, k := range kinds {
		switch {
		case k.Name == "":
			return fmt.Errorf("kind %d has no name", i+1)
		case index(k.Name) != i:
			return fmt.Errorf("two kinds are named %q; rename one", k.Name)
		case k.Prey != "" && index(k.Prey) < 0:
			return fmt.Errorf("kind %q: its prey %q is not in the table", k.Name, k.Prey)
		case (k.Prey == "") != (k.Bonus == 0):
			return fmt.Errorf("kind %q: give both prey and bonus, or neither", k.Name)
		}
		for _, s := range k.stats() {
			if *s.value >= fixed.MustParse(s.min) && *s.value <= fixed.MustParse(s.max) {
				continue
			}
			is := s.value.String()
			if *s.value == 0 {
				is = "missing or 0"
			}
			return fmt.Errorf("kind %q: %s is %s; give it a value from %s to %s", k.Name, s.name, is, s.min, s.max)
		}
	}
	return nil
}
