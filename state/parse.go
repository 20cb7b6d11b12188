package state

import (
	"errors"
	"fmt"
	"slices"
	"unicode"

	"github.com/instep-netcode/instep/internal/registry"
)

// ParseSchema reads what [Schema.MarshalBinary] wrote. It does not trust or keep
// data, and accepts at most 1 MiB, with 65,536 types nested 64 deep.
func ParseSchema(data []byte) (*Schema, error) {
	root, err := parseSchema(data)
	if err != nil {
		return nil, fmt.Errorf("state: bad schema: %w", err)
	}
	return &Schema{root: root, binary: slices.Clone(data)}, nil
}

var errSchemaCut = errors.New("it is cut short")

func parseSchema(data []byte) (*node, error) {
	switch {
	case len(data) == 0:
		return nil, errors.New("it is empty")
	case len(data) > maxSchemaSize:
		return nil, fmt.Errorf("it has %d bytes, over the limit of %d", len(data), maxSchemaSize)
	case data[0] == 0 || data[0] > latestSchemaVersion:
		return nil, fmt.Errorf("it has version %d, but this build reads up to version %d; if it is not damaged, upgrade Instep", data[0], latestSchemaVersion)
	}
	p := parser{data: data[1:], version: data[0]}
	root, err := p.node(nil, 1)
	if err == nil && len(p.data) > 0 {
		err = fmt.Errorf("%d bytes follow it", len(p.data))
	}
	if err == nil && versionOf(root) != p.version {
		err = fmt.Errorf("it has version %d without any kind of that version; if it is not damaged, upgrade Instep", p.version)
	}
	return root, err
}

type parser struct {
	data    []byte
	nodes   int
	inKey   bool
	version byte
}

func (p *parser) take(n int) ([]byte, error) {
	if len(p.data) < n {
		return nil, errSchemaCut
	}
	taken := p.data[:n]
	p.data = p.data[n:]
	return taken, nil
}

func (p *parser) count(limit int) (int, error) {
	count, rest, err := checkCount(p.data)
	if err != nil {
		return 0, errors.New("a count is cut short or not in its shortest form")
	}
	if count > uint64(limit) {
		return 0, fmt.Errorf("a count of %d is over the limit of %d", count, limit)
	}
	p.data = rest
	return int(count), nil
}

// node reads a type that lies inside the indirect types in open.
func (p *parser) node(open []*node, depth int) (*node, error) {
	p.nodes++
	if p.nodes > maxTypeNodes {
		return nil, fmt.Errorf("it has over %d types", maxTypeNodes)
	}
	if depth > maxTypeDepth {
		return nil, fmt.Errorf("its types nest over %d deep", maxTypeDepth)
	}
	first, err := p.take(1)
	if err != nil {
		return nil, err
	}
	k := kind(first[0])
	switch {
	case k == 0 || int(k) >= len(kinds) || k > kindRecursion && p.version < 2:
		return nil, fmt.Errorf("it has the unknown kind %d", k)
	case p.inKey && !k.fitForKey():
		return nil, errors.New("a map key holds a slice, a map, a float, a pointer, an interface or a marshaled type")
	case k == kindRecursion:
		up, err := p.count(maxTypeDepth)
		if err != nil {
			return nil, err
		}
		if up >= len(open) {
			return nil, errors.New("a recursive type refers to no enclosing slice or map")
		}
		return open[len(open)-1-up], nil
	}
	n := newNode(k)
	switch k {
	case kindArray:
		err = p.array(n, open, depth)
	case kindSlice, kindMap, kindOrdered, kindPointer:
		err = p.entries(n, open, depth)
	case kindInterface:
		err = p.variants(n, open, depth)
	case kindStruct:
		err = p.fields(n, open, depth)
	}
	if err == nil && n.size > maxFixedSize {
		err = errors.New("a type takes over 1 GiB")
	}
	return n, err
}

func (p *parser) array(n *node, open []*node, depth int) (err error) {
	if n.length, err = p.count(maxFixedSize); err != nil {
		return err
	}
	if n.elem, err = p.node(open, depth+1); err != nil {
		return err
	}
	n.measure()
	if n.size == 0 {
		return errors.New("an array holds nothing")
	}
	return nil
}

func (p *parser) entries(n *node, open []*node, depth int) (err error) {
	if n.kind.keyed() {
		p.inKey = true
		if n.key, err = p.node(nil, depth+1); err != nil {
			return err
		}
		p.inKey = false
	}
	n.elem, err = p.node(append(open, n), depth+1)
	return err
}

func (p *parser) fields(n *node, open []*node, depth int) error {
	count, err := p.count(maxTypeNodes)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for range count {
		head, err := p.take(2)
		if err != nil {
			return err
		}
		name, err := p.take(int(head[1]))
		if err != nil {
			return err
		}
		f := field{name: string(name), silent: head[0] == 1}
		if head[0] > 1 || !isIdentifier(f.name) || seen[f.name] {
			return fmt.Errorf("the field %q has unknown flags, is repeated, or is no Go name", f.name)
		}
		seen[f.name] = true
		if f.node, err = p.node(open, depth+1); err != nil {
			return err
		}
		if f.size == 0 {
			return fmt.Errorf("the field %s holds nothing", f.name)
		}
		n.fields = append(n.fields, f)
	}
	n.measure()
	return nil
}

func (p *parser) variants(n *node, open []*node, depth int) error {
	count, err := p.count(registry.MaxTypes)
	if err != nil {
		return err
	}
	previous := ""
	for range count {
		length, err := p.take(1)
		if err != nil {
			return err
		}
		name, err := p.take(int(length[0]))
		if err != nil {
			return err
		}
		v := field{name: string(name)}
		if !isIdentifier(v.name) || v.name <= previous {
			return fmt.Errorf("the type %q of an interface is repeated, out of order, or no Go name", v.name)
		}
		if v.node, err = p.node(append(open, n), depth+1); err != nil {
			return err
		}
		n.variants, previous = append(n.variants, v), v.name
	}
	return nil
}

// isIdentifier keeps control codes and punctuation out of paths, JSON and CSV.
func isIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}
