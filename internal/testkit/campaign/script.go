package campaign

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/netsim"
)

// Run plays a script. It returns the script with what each peer was told after
// each command, and the first thing that a checker found. Lines of an earlier
// transcript, which are indented, are ignored.
func Run(script string) (transcript string, err error) {
	m := newMatch()
	var out strings.Builder
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, " ") {
			continue
		}
		out.WriteString(line)
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			m.do(words[0], words[1:])
			m.transcript.flush(&out)
		}
		if m.violation != nil {
			return out.String(), m.violation
		}
	}
	return out.String(), nil
}

// must returns a parsed value. A script is test code, so a typo in one panics.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (m *match) do(command string, args []string) {
	switch command {
	case "match":
		link := netsim.LAN
		for _, arg := range args {
			if key, value, _ := strings.Cut(arg, "="); key == "link" {
				link = must(netsim.ParseLink(value))
			} else if key == "seed" {
				m.seed = must(strconv.ParseUint(value, 10, 64))
			} else if key == "trip" {
				link = stretched(link, value)
			} else if key == "narrow" {
				m.vigil = &vigil{match: m}
			} else {
				m.config.set(key, value)
			}
		}
		m.room = virtual.NewRoom(m.seed, link)
		m.link = link
	case "join":
		c := m.config
		c.Token = args[0]
		c.setAll(args[1:])
		m.start(args[0], c)
	case "run":
		m.run(must(time.ParseDuration(args[0])))
	case "settle":
		m.settle()
	case "recover":
		m.recover()
	case "tune":
		m.tune(args[0], args[1:])
	case "together":
		m.together()
	case "running":
		m.goingOn()
	case "intact":
		m.intact()
	case "resume":
		m.resume(m.named(args[0]), strings.Split(args[1], ","), strings.Split(args[2], ","))
	case "speed", "lock", "unlock":
		m.direct(command, m.named(args[0]), args[1:])
	case "cut", "sever", "split", "heal", "link":
		m.doToNetwork(command, args)
	default:
		m.doToPeer(command, m.named(args[0]), args[1:])
	}
	if m.vigil != nil {
		m.vigil.note(command)
	}
}

// stretched returns a link with another round trip.
func stretched(link netsim.Link, trip string) netsim.Link {
	link.Delay = must(time.ParseDuration(trip)) / 2
	return link
}

// tune changes the lines or the Step of one peer, or of all, those to come included.
func (m *match) tune(name string, settings []string) {
	peers := m.peers
	if name == "all" {
		m.config.setAll(settings)
	} else {
		peers = []*peer{m.named(name)}
	}
	for _, p := range peers {
		p.config.setAll(settings)
		p.applyLines()
	}
}

func (m *match) start(name string, c config) {
	p := &peer{name: name, match: m, config: c, machine: m.room.Add(c.display), rand: rand.New(rand.NewPCG(m.seed, uint64(len(m.peers))))}
	m.peers = append(m.peers, p)
	m.applyLink()
	p.applyLines()
	p.conn = p.machine.Conn
	if m.vigil != nil {
		p.conn, p.signs.at = p.machine.SlowConn(), m.room.Now()
	}
	if err := p.open(); err != nil {
		panic(err)
	}
}

// named returns the latest process of a name.
func (m *match) named(name string) *peer {
	for _, p := range slices.Backward(m.peers) {
		if p.name == name {
			return p
		}
	}
	panic("no peer " + name)
}

func (m *match) doToPeer(command string, p *peer, args []string) {
	switch command {
	case "quit":
		_ = p.session.Close() // nothing is recorded, so nothing can fail
		_ = p.conn.Close()
		p.stop()
	case "crash":
		p.stop()
	case "restart":
		p.stop()
		m.start(p.name, p.config)
	case "rematch":
		_ = p.session.Close()
		_ = p.open() // with the settings that it was opened with before
	case "freeze":
		m.room.Freeze(p.machine, must(time.ParseDuration(args[0])))
	case "hold":
		m.room.Net.Hold(p.conn.Self(), must(time.ParseDuration(args[0])), must(time.ParseDuration(args[1])))
	case "order":
		bytes := must(strconv.Atoi(args[0]))
		p.bulk = bytes / 4
		m.vigil.ordered(bytes)
	case "jump":
		p.machine.Offset += must(time.ParseDuration(args[0]))
	case "pause":
		p.session.Pause()
	case "unpause":
		p.session.Unpause()
	case "kick":
		for _, seat := range m.named(args[0]).session.Local() {
			if err := p.session.Kick(seat); err != nil {
				m.transcript.add(p, err)
			}
		}
	case "delay":
		if s, ok := p.session.(interface{ SetInputDelay(int) error }); ok { // a client has no input delay
			must(0, s.SetInputDelay(must(strconv.Atoi(args[0]))))
		}
	case "end":
		p.input.End = true
	case "corrupt":
		if p.witness == nil {
			return // with a host there is one true state, and so no desync
		}
		m.corrupted = true
		p.witness.corruptAt, p.witness.corruptOnce = p.session.Tick()+3, len(args) > 0
		m.transcript.say(p, "will go wrong at "+m.transcript.tick(p.witness.corruptAt))
	default:
		panic("no command " + command)
	}
}

func (m *match) doToNetwork(command string, args []string) {
	net := m.room.Net
	id := func(name string) transport.Peer { return m.named(name).machine.Conn.Self() }
	switch command {
	case "sever":
		net.Cut(id(args[1]), id(args[0]))
		fallthrough
	case "cut":
		net.Cut(id(args[0]), id(args[1]))
	case "split":
		groups := make([][]transport.Peer, len(args))
		for i, group := range args {
			for name := range strings.SplitSeq(group, ",") {
				groups[i] = append(groups[i], id(name))
			}
		}
		net.Partition(groups...)
	case "heal":
		net.Heal()
	case "link":
		m.link = must(netsim.ParseLink(args[0]))
		for _, arg := range args[1:] {
			key, value, _ := strings.Cut(arg, "=")
			if key == "trip" {
				m.link = stretched(m.link, value)
			} else {
				*map[string]*float64{"burst": &m.link.Burst, "duplicate": &m.link.Duplicate}[key] = must(strconv.ParseFloat(value, 64))
			}
		}
		m.applyLink()
	}
}

func (m *match) applyLink() {
	for _, from := range m.peers {
		for _, to := range m.peers {
			if from != to {
				m.room.Net.SetLink(from.machine.Conn.Self(), to.machine.Conn.Self(), m.link)
			}
		}
	}
}

func (c *config) setAll(settings []string) {
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		c.set(key, value)
	}
}

func (c *config) set(key, value string) {
	ints := map[string]*int{
		"players": &c.Players, "max": &c.MaxPlayers, "rate": &c.TickRate, "seats": &c.Local, "delay": &c.delay, "window": &c.window,
		"ballast": &c.ballast, "orders": &c.orders, "spectators": &c.MaxSpectators, "history": &c.DesyncHistory, "repairs": &c.MaxRepairs,
		"up": &c.lines.up, "down": &c.lines.down, "packets": &c.lines.packets,
	}
	durations := map[string]*time.Duration{
		"timeout": &c.Timeout, "resync": &c.ResyncEvery, "reserve": &c.Reserve, "latency": &c.MaxLatency,
		"queue": &c.lines.queue, "hold": &c.lines.hold, "every": &c.lines.every, "step": &c.step,
	}
	floats := map[string]*float64{"hz": &c.display.Hz, "fast": &c.display.Fast}
	texts := map[string]*string{"mode": &c.mode, "token": &c.Token, "version": &c.Version}
	switch {
	case ints[key] != nil:
		*ints[key] = must(strconv.Atoi(value))
	case durations[key] != nil:
		*durations[key] = must(time.ParseDuration(value))
	case floats[key] != nil:
		*floats[key] = must(strconv.ParseFloat(value, 64))
	case texts[key] != nil:
		*texts[key] = value
	case key == "host":
		c.hosts = true
	case key == "patient":
		c.patient = true
	case key == "watch":
		c.Spectate = true
	case key == "desync":
		c.OnDesync = instep.DesyncPolicy(slices.Index([]string{"stop", "continue", "repair"}, value))
	default:
		panic(fmt.Sprintf("no setting %q", key))
	}
}
