package lobby

import (
	"fmt"
	"reflect"
	"strings"
	"unicode"

	"github.com/instep-netcode/instep/state"
)

// cleanText drops what a terminal would act on: control codes, and the marks that turn
// text round. Bytes that are not UTF-8 go too. Tabs and line ends stay if the text may
// have several lines, and become spaces otherwise.
func cleanText(text string, lines bool) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\r\n", "\n")
	text = strings.Map(func(r rune) rune {
		switch {
		case lines && (r == '\t' || r == '\n'):
			return r
		case unicode.IsSpace(r) && !unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
	if lines {
		return text
	}
	return strings.TrimSpace(text)
}

// cleanValue cleans the strings in a value, as far as its fields are exported.
func cleanValue(v reflect.Value, lines bool) {
	if !v.CanSet() && v.Kind() != reflect.Struct { // an embedded struct may have exported fields
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(cleanText(v.String(), lines))
	case reflect.Struct:
		for i := range v.NumField() {
			cleanValue(v.Field(i), lines)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			cleanValue(v.Index(i), lines)
		}
	case reflect.Pointer:
		cleanValue(v.Elem(), lines)
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(cleanCopy(v.Elem(), lines))
		}
	case reflect.Map:
		cleanMap(v, lines)
	}
}

func cleanCopy(v reflect.Value, lines bool) reflect.Value {
	clean := reflect.New(v.Type()).Elem()
	clean.Set(v)
	cleanValue(clean, lines)
	return clean
}

// cleanMap drops the entries whose keys are not clean, since two keys that were cleaned
// to one would leave a value that depends on the map's order.
func cleanMap(m reflect.Value, lines bool) {
	for _, key := range m.MapKeys() {
		var value reflect.Value
		if cleanCopy(key, lines).Equal(key) {
			value = cleanCopy(m.MapIndex(key), lines)
		}
		m.SetMapIndex(key, value)
	}
}

// format turns a profile or the settings into bytes and back.
type format[T any] struct {
	codec state.Codec[T]
	name  string
	limit int
	lines bool // its strings may have several lines
}

func newFormat[T any](name string, limit int, lines bool) (format[T], error) {
	codec, err := state.For[T]()
	if err != nil {
		return format[T]{}, fmt.Errorf("lobby: the type of the %s is not plain data: %w", name, err)
	}
	return format[T]{codec, name, limit, lines}, nil
}

func (f *format[T]) encode(v T) (string, error) {
	data := f.codec.Append(nil, &v)
	if len(data) > f.limit {
		return "", fmt.Errorf("%w: the %s would take %d bytes, and may take %d", ErrTooLarge, f.name, len(data), f.limit)
	}
	return string(data), nil
}

// decode returns a value of its own with clean text, or the zero value if data is none.
func (f *format[T]) decode(data string) T {
	var v, zero T
	if f.codec.Decode(&v, []byte(data)) != nil {
		return zero
	}
	cleanValue(reflect.ValueOf(&v).Elem(), f.lines)
	return v
}
