package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/instep-netcode/instep/state"
)

// patchFor returns how a game with these types can run the replay, or why it cannot.
func (h *Header) patchFor(stateType, inputType *state.Schema) (patch, error) {
	stateChanges, inputChanges := under("state", stateType.Compare(h.State)), under("input", inputType.Compare(h.Input))
	p := patch{changes: slices.Concat(stateChanges, inputChanges)}
	var stateErr, inputErr error
	if len(stateChanges) > 0 {
		if err := h.sameGame(stateType); err != nil {
			return p, err
		}
		p.state, stateErr = state.NewConversion(h.State, stateType)
	}
	if len(inputChanges) > 0 {
		p.input, inputErr = state.NewConversion(h.Input, inputType)
	}
	if err := cmp.Or(stateErr, inputErr); err != nil {
		return p, fmt.Errorf("%w (this build vs the recording): %s. %w, or use the build that recorded it, version %q",
			ErrLayout, listSome(p.changes, "; "), err, h.Version)
	}
	return p, nil
}

// sameGame returns an error if a state has too little in common with the replay's.
func (h *Header) sameGame(stateType *state.Schema) error {
	// Go's type names are no guide, since most games call theirs main.World.
	ours, theirs := fieldNames(stateType), fieldNames(h.State)
	shared := 0
	for name := range ours {
		if theirs[name] {
			shared++
		}
	}
	if 2*shared < min(len(ours), len(theirs)) {
		return fmt.Errorf("%w (version %q): its state has the fields %s, and this game's has %s",
			ErrOtherGame, h.Version, listNames(theirs), listNames(ours))
	}
	return nil
}

// under puts a root before each difference's path.
func under(root string, differences []state.Difference) []state.Difference {
	for i, d := range differences {
		if d.Path != "" && d.Path[0] != '[' {
			d.Path = "." + d.Path
		}
		differences[i].Path = root + d.Path
	}
	return differences
}

// fieldNames returns the names of a struct's own fields.
func fieldNames(s *state.Schema) map[string]bool {
	names := map[string]bool{}
	fields, ok := strings.CutPrefix(s.String(), "struct{")
	if !ok {
		return names
	}
	depth := 0
	for field := range strings.SplitSeq(fields, "; ") {
		if name, _, ok := strings.Cut(field, " "); ok && depth == 0 {
			names[name] = true
		}
		depth += strings.Count(field, "{") - strings.Count(field, "}")
	}
	return names
}

func listNames(names map[string]bool) string {
	list := make([]string, 0, len(names))
	for name := range names {
		list = append(list, name)
	}
	slices.Sort(list)
	return listSome(list, ", ")
}

// listSome joins the first few items, and counts the rest.
func listSome[T string | state.Difference](items []T, separator string) string {
	const shown = 8
	var texts []string
	for _, item := range items[:min(shown, len(items))] {
		texts = append(texts, fmt.Sprint(item))
	}
	if more := len(items) - shown; more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(texts, separator)
}
