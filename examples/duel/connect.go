//go:build !js

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/authority"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/examples/internal/beside"
	"github.com/instep-netcode/instep/lockstep"
	"github.com/instep-netcode/instep/rollback"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
	"github.com/instep-netcode/instep/transport/rtc"
	"github.com/instep-netcode/instep/transport/signal"
)

// modes holds the network models. Nothing else in the program depends on which runs.
var modes = map[string]func(*peer, transport.Conn, instep.Match) (instep.Session, error){
	"rollback": func(p *peer, conn transport.Conn, match instep.Match) (instep.Session, error) {
		return rollback.New(p.world, p.input, conn, rollback.Config{Match: match, InputDelay: 2})
	},
	"lockstep": func(p *peer, conn transport.Conn, match instep.Match) (instep.Session, error) {
		return lockstep.New(p.world, p.input, conn, lockstep.Config{Match: match})
	},
	"authority": func(p *peer, conn transport.Conn, match instep.Match) (instep.Session, error) {
		return authority.New(p.world, p.input, conn, authority.Config{Match: match, Host: p.hosts, AcceptResume: true, Effects: effects})
	},
}

// effects tells a host's clients what they may hear of.
var effects = []instep.AnyEffect{
	instep.Effect[rules.Swing]{}, instep.Effect[rules.Hit]{}, instep.Effect[rules.Clash]{},
	instep.Effect[rules.RoundBegan]{}, instep.Effect[rules.RoundOver]{},
}

// connect enters the room and starts the peer's session, with the settings of its own that are in match.
func (p *peer) connect(ctx context.Context, room room, opts *options, match instep.Match) (err error) {
	p.conn, err = rtc.Join(ctx, room.url, rtc.Config{Password: opts.password, ICEServers: opts.ice, Scope: room.scope, Allow: transport.AllPowers})
	if err != nil {
		return err
	}
	var conn transport.Conn = p.conn
	if link, err := netsim.ParseLink(opts.net); err == nil { // without -net there is no name
		conn = netsim.Wrap(conn, rand.Uint64(), link)
	}
	match.Players, match.Version, match.Spectate = 2, rules.Version, p.part == watching
	match.Sequenced = opts.sequenced
	if opts.repair {
		match.OnDesync = instep.RepairOnDesync
	}
	p.session, err = modes[opts.mode](p, conn, match)
	if err != nil {
		p.conn.Close()
	}
	return err
}

// room is where the peers meet.
type room struct {
	url    string
	scope  rtc.Scope
	invite string // the URL to give others
}

// serveRoom runs a signalling server, with its sequencers, until stop is called.
func serveRoom(address string) (r room, stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return room{}, nil, fmt.Errorf("cannot serve signalling: %w; give -host another address", err)
	}
	sequencers, err := beside.Sequencers(listener)
	if err != nil {
		listener.Close()
		return room{}, nil, err
	}
	rooms := signal.NewServer(signal.ServerConfig{Sequencers: sequencers})
	server := &http.Server{Handler: rooms, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // a failure shows when joining

	bound := listener.Addr().(*net.TCPAddr)
	urlAt := func(host string) string {
		return "ws://" + net.JoinHostPort(host, strconv.Itoa(bound.Port)) + "/rooms/duel"
	}
	r = room{url: urlAt(bound.IP.String()), invite: urlAt(bound.IP.String())}
	if bound.IP.IsUnspecified() {
		r = room{url: urlAt("localhost"), scope: rtc.ScopeNetwork, invite: urlAt(ownAddress())}
	}
	return r, func() { rooms.Close(); sequencers.Close(); server.Close() }, nil
}

// ownAddress guesses how other machines on the network reach this one.
func ownAddress() string {
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if a, ok := address.(*net.IPNet); ok && a.IP.IsGlobalUnicast() && a.IP.To4() != nil {
			return a.IP.String()
		}
	}
	return "localhost"
}
