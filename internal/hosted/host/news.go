package host

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/stream"
)

// maxEffectBytes is the most that one tick's effects may encode to. Clients do
// not hear of those beyond it.
const maxEffectBytes = 64 << 10

// bulletin is what the last tick brought, besides its state.
type bulletin struct {
	changes []hosted.Change
	effects []instep.AnyEffect // those that can be sent
	encoded []hosted.Effect    // the same

	news   hosted.News
	note   []byte
	warned bool
}

// watch collects a Step's effects.
func (h *Host) watch(outcome instep.Outcome) instep.Outcome {
	b, size := &h.bulletin, 0
	b.effects, b.encoded = b.effects[:0], b.encoded[:0]
	if len(h.guests) == 0 || h.View.Hide != nil && h.View.RevealsEffect == nil {
		return outcome
	}
	for _, e := range outcome.Effects {
		if err := h.Types.Learn(e); err != nil || size > maxEffectBytes {
			if !b.warned {
				h.Logger.Warn("clients will not hear of an effect: it is not plain data, or the tick has too many", "error", err)
			}
			b.warned = true
			continue
		}
		b.effects, b.encoded = append(b.effects, e), slices.Grow(b.encoded, 1)[:len(b.encoded)+1]
		encoded := &b.encoded[len(b.encoded)-1]
		h.Types.Encode(encoded, e)
		size += len(encoded.Data)
	}
	return outcome
}

// circulate adds the bulletin to each client's stream, less what it may not know.
func (h *Host) circulate() {
	b := &h.bulletin
	var note []byte
	for i, g := range h.guests {
		if i == 0 || h.View.Hide != nil {
			note = h.noteFor(g)
		}
		g.writer.Append(nil, stream.Extras{Note: note})
	}
	clear(b.effects)
}

func (h *Host) noteFor(g *guest) []byte {
	b := &h.bulletin
	b.news.Changes, b.news.Effects = b.changes, b.news.Effects[:0]
	for i, e := range b.effects {
		if h.View.Hide == nil || h.View.RevealsEffect(e, g.viewpoint()) {
			b.news.Effects = append(b.news.Effects, b.encoded[i])
		}
	}
	if len(b.news.Changes)+len(b.news.Effects) == 0 {
		return nil
	}
	b.note = hosted.NewsCodec.Append(b.note[:0], &b.news)
	return b.note
}
