package sim

import "github.com/instep-netcode/instep/internal/link/wire"

// Bundling is how the inputs of one peer's seats are joined into its input for a tick.
type Bundling uint8

const (
	// LastBare puts the length in front of every input but the last. Equal peers use it.
	LastBare Bundling = iota
	// AllSized puts the length in front of every input. A host's clients use it.
	AllSized
)

// Append adds one seat's input to a bundle. last says that no other follows.
func (b Bundling) Append(bundle, input []byte, last bool) []byte {
	if last && b == LastBare {
		return append(bundle, input...)
	}
	return wire.AppendSized(bundle, input)
}

// Split sets each of inputs to a view of its part of a bundle, and reports
// whether the bundle holds just that many, all of them valid.
func (b Bundling) Split(inputs [][]byte, bundle []byte, of Inputs) bool {
	r := wire.NewReader(bundle)
	for i := range inputs {
		if i == len(inputs)-1 && b == LastBare {
			inputs[i] = r.Rest()
		} else {
			inputs[i] = r.Sized()
		}
		if !r.OK() || !of.Valid(inputs[i]) {
			return false
		}
	}
	return r.Len() == 0
}
