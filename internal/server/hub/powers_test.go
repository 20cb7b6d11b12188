//go:build !js

package hub

import (
	"context"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

// tellers are sequencers that answer each signal with its sender's powers.
type tellers struct{}

func (tellers) Admit(netip.Prefix) (func(), error) { return func() {}, nil }

func (tellers) Run(ctx context.Context, post *Post) {
	for {
		select {
		case <-ctx.Done():
			return
		case signal := <-post.Signals:
			post.Send(signal.From, []byte(signal.Standing.Powers.String()))
		}
	}
}

// await skips messages until one of a type.
func (g *guest) await(kind roomwire.Type) roomwire.Message {
	for m := range g.inbox {
		if m.Type == kind {
			return m
		}
	}
	return roomwire.Message{}
}

// powers returns what g's sequencer is told that it may do.
func (g *guest) powers() string {
	g.say(roomwire.Message{Type: roomwire.Sequencer})
	g.say(roomwire.Message{Type: roomwire.Signal, Peer: g.await(roomwire.Sequencer).Peer, Data: []byte("an offer")})
	return string(g.await(roomwire.Signal).Data)
}

func allowing(powers transport.Powers, code string) visit {
	return visit{code: code, hello: roomwire.Message{Allow: powers}}
}

// tokensOfPowers is for a hub whose tokens are lists of powers.
var tokensOfPowers = Config{
	Secret:     []byte("a secret"),
	Sequencers: tellers{},
	Authorize:  func(_, _ string) (int, error) { return 0, nil },
	Holder: func(token string) (_ string, powers transport.Powers) {
		_ = powers.UnmarshalText([]byte(token)) // any other token gives none
		return "", powers
	},
}

func TestARoomsFirstPeerSaysWhatItsPlayersMayDo(t *testing.T) {
	scenario(t, Config{Sequencers: tellers{}}, func(t *testing.T, w *world) {
		for _, code := range []string{"", w.create()} {
			opener := w.join(allowing(transport.MayPause, code))
			greedy := w.join(allowing(transport.AllPowers, code))
			assert.Equal(t, "pause", opener.powers())
			assert.Equal(t, "pause", greedy.powers())
		}
		assert.Equal(t, "none", w.join(visit{room: "saturday"}).powers())
	})
}

func TestBeingFirstInAQuickMatchGivesNoPowers(t *testing.T) {
	scenario(t, Config{Sequencers: tellers{}}, func(t *testing.T, w *world) {
		search := asking(roomwire.AskMatch, "")
		search.hello.Search = &roomwire.Search{MinPlayers: 2, MaxPlayers: 2}
		w.knock(search)
		code := w.knock(search).await(roomwire.Room).RoomCode
		assert.Equal(t, "none", w.join(allowing(transport.AllPowers, code)).powers())
	})
}

func TestInARoomThatATokenNamesOnlyTokensGivePowers(t *testing.T) {
	scenario(t, tokensOfPowers, func(t *testing.T, w *world) {
		first := w.join(allowing(transport.AllPowers, ""))
		umpire := w.join(visit{hello: roomwire.Message{Token: "kick"}})
		assert.Equal(t, "none", first.powers())
		assert.Equal(t, "kick", umpire.powers())
		assert.Equal(t, "none", w.join(visit{}).powers())
	})
}

func TestPowersOutlastARestartWhoeverComesBackFirst(t *testing.T) {
	scenario(t, tokensOfPowers, func(t *testing.T, w *world) {
		code := w.create()
		opener := w.join(allowing(transport.MayPause, code))
		umpire := w.join(visit{code: code, hello: roomwire.Message{Token: "kick"}})
		w.restart(tokensOfPowers)
		resume := func(g *guest) *guest {
			back := g.resuming()
			back.code = code
			return w.join(back)
		}
		assert.Equal(t, "pause,kick", resume(umpire).powers())
		assert.Equal(t, "pause", w.join(allowing(transport.AllPowers, code)).powers())
		assert.Equal(t, "pause", resume(opener).powers())
	})
}

func TestATicketBringsNoPowersIntoARoomThatWasOpenedWithoutThem(t *testing.T) {
	scenario(t, Config{Sequencers: tellers{}}, func(t *testing.T, w *world) {
		earlier := w.join(allowing(transport.AllPowers, ""))
		earlier.say(roomwire.Message{Type: roomwire.Bye})
		earlier.heard()
		opener := w.join(allowing(transport.MayPause, ""))
		assert.Equal(t, "pause", opener.powers())
		assert.Equal(t, "pause", w.join(earlier.resuming()).powers())
	})
}
