package host

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/hosted"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/session"
	"github.com/instep-netcode/instep/internal/session/terms"
)

// maxEffectBytes is the most that one tick's effects may encode to. Clients do
// not hear of those beyond it.
const maxEffectBytes = 64 << 10

// bulletin tells the clients what the last tick brought, besides its state.
type bulletin struct {
	driver *session.Driver
	peer   *hosted.Peer
	match  *match

	effects []instep.AnyEffect // those of the tick that can be sent
	encoded []hosted.Effect    // the same effects, as they travel

	news   hosted.News // what one client is being told
	note   []byte      // the encoding of news
	warned bool        // the log has told of an effect that cannot be sent
}

// collect is a [hosted.Sieve] that keeps every effect, and notes those that can be sent.
func (b *bulletin) collect(effects []instep.AnyEffect) []instep.AnyEffect {
	b.effects, b.encoded = b.effects[:0], b.encoded[:0]
	if len(b.match.guests) == 0 || b.peer.View.HidesEffects() {
		return effects
	}
	size := 0
	for _, e := range effects {
		if err := b.peer.Types.Learn(e); err != nil || size > maxEffectBytes {
			if !b.warned {
				b.driver.Config.Logger.Warn("clients will not hear of an effect: it is not plain data, or the tick has too many", "error", err)
			}
			b.warned = true
			continue
		}
		b.effects = append(b.effects, e)
		b.encoded = slices.Grow(b.encoded, 1)[:len(b.encoded)+1] // which reuses the memory of an earlier one
		encoded := &b.encoded[len(b.encoded)-1]
		b.peer.Types.Encode(encoded, e)
		size += len(encoded.Data)
	}
	return effects
}

// circulate adds the tick to each client's stream, less what that client may not know.
func (b *bulletin) circulate() {
	var note []byte
	for i, g := range b.match.guests {
		if i == 0 || b.peer.View.Hide != nil {
			note = b.noteFor(g)
		}
		g.writer.Append(nil, stream.Extras{Note: note})
	}
	clear(b.effects)
	b.news.Live = nil
}

// announce adds new live terms to the tick's news.
func (b *bulletin) announce(live terms.Live) { b.news.Live = []terms.Live{live} }

func (b *bulletin) noteFor(g *guest) []byte {
	b.news.Changes, b.news.Effects = b.match.table.changes, b.news.Effects[:0]
	for i, e := range b.effects {
		if b.peer.View.Hide == nil || b.peer.View.RevealsEffect(e, g.viewpoint()) {
			b.news.Effects = append(b.news.Effects, b.encoded[i])
		}
	}
	if len(b.news.Live)+len(b.news.Changes)+len(b.news.Effects) == 0 {
		return nil
	}
	b.note = hosted.NewsCodec.Append(b.note[:0], &b.news)
	return b.note
}
