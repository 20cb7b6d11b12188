//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/duel/bot"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/examples/duel/screen"
	"github.com/instep-netcode/instep/transport/rtc"
)

// peer is one machine's view of the match. Two in one process share nothing but
// packets.
type peer struct {
	part    string // a value of -play
	hosts   bool   // it is in charge, with -mode authority
	world   *rules.World
	pad     screen.Pad
	bot     *bot.Bot
	conn    *rtc.Conn // nil in a replay
	session instep.Session

	seat  instep.Player // rules.Nobody until it has one
	stats instep.Stats  // as of the last refresh of play
	ended *instep.Ended
}

func newPeer(part string, opts *options) *peer {
	return &peer{
		part:  part,
		world: rules.New(lengths[opts.length]),
		bot:   bot.New(levels[opts.level], rand.Uint64()),
		seat:  rules.Nobody,
	}
}

// input is what the session calls, once for each tick.
func (p *peer) input(seat instep.Player) rules.Input {
	if p.part == byKeys {
		return p.pad.Input()
	}
	return p.bot.Input(p.world, seat)
}

func (p *peer) name() string {
	switch {
	case p.part == watching:
		return "Viewer"
	case p.seat == rules.Nobody:
		return "Player"
	}
	return screen.Names[p.seat]
}

func (p *peer) close() error { return errors.Join(p.session.Close(), p.conn.Close()) }

// playLive plays one match over the network.
func playLive(ctx context.Context, opts *options, con console, record io.Writer) (err error) {
	own := instep.Match{Record: record, Token: opts.token} // what the first peer has, and a second bot has not
	saved, err := openSaves(opts)
	if err != nil {
		return err
	}
	if saved != nil {
		defer saved.Close()
		own.Resume = saved
	}
	place := room{url: opts.join, invite: opts.join}
	if opts.join == "" {
		var stop func()
		if place, stop, err = serveRoom(cmp.Or(opts.host, "127.0.0.1:0")); err != nil {
			return err
		}
		defer stop()
	}
	m := &match{title: fmt.Sprintf("%s over WebRTC", opts.mode), peers: []*peer{newPeer(opts.play, opts)}}
	m.peers[0].hosts = opts.join == ""
	if opts.sequenced {
		m.title = "sequenced " + m.title
	}
	if opts.net != "" {
		m.title += fmt.Sprintf(", %s link", opts.net)
	}
	if opts.bothSides() {
		m.peers = append(m.peers, newPeer(byBot, opts))
	} else {
		m.invite = fmt.Sprintf("-join %s -mode %s -length %s", place.invite, opts.mode, opts.length)
		if opts.repair {
			m.invite += " -repair"
		}
		if opts.sequenced {
			m.invite += " -sequenced"
		}
		if opts.password != "" {
			m.invite += "\nand the -password"
		}
	}

	fmt.Fprintf(con.out, "Duel: %s, at %s\n", m.title, place.url)
	for _, p := range m.peers {
		if err := p.connect(ctx, place, opts, own); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, p.close()) }()
		own = instep.Match{}
		if opts.token != "" { // a saved game keeps the second bot's seat for it
			own.Token = opts.token + " (the other bot)"
		}
	}
	if err := m.show(ctx, con); err != nil {
		if opts.save != "" {
			err = errors.Join(err, m.peers[0].save(opts.save, con.out))
		}
		return advise(err, opts)
	}
	if err := report(con.out, m.peers); err != nil {
		return err
	}
	if opts.bothSides() && opts.play == byBot && opts.net == "" {
		fmt.Fprintln(con.out, "Next, try -net bad to make the netcode work, or -play keys to fight a bot.")
	}
	return nil
}

// advise adds to a session's error the flags that bear on it.
func advise(err error, opts *options) error {
	if _, ok := errors.AsType[*instep.MismatchError](err); ok {
		return fmt.Errorf("%w (here: -mode %s -length %s -repair=%t -sequenced=%t)", err, opts.mode, opts.length, opts.repair, opts.sequenced)
	}
	if errors.Is(err, instep.ErrFull) && opts.play != watching {
		return fmt.Errorf("%w; use -play watch to look on", err)
	}
	return err
}
