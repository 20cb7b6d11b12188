package deploytest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/netns"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

const (
	rented     = "From a rented server to two friends playing"
	secureRoom = "wss://play.example.com/rooms/friday"
	plainRoom  = "ws://play.example.com:7800/rooms/friday"
)

// variants follows each section of the page, by its heading.
var variants = map[string]func(*world, *section){
	"Running a server":              onOneMachine,
	rented:                          onARentedServer,
	"A game in a web page":          inAWebPage,
	"Who may join":                  withTokens,
	"Restarts":                      withADrain,
	"Without a name or certificate": withoutAName,
	"On a LAN":                      onALAN,
	"With coturn":                   withCoturn,
	"Behind a reverse proxy":        behindNginx,
	"Several nodes":                 onSeveralNodes,
}

func TestThePageWorksAsWritten(t *testing.T) {
	bin := install(t)
	// The sections in one row build on each other.
	for _, headings := range [][]string{
		{rented, "A game in a web page", "Restarts", "Who may join"},
		{"Behind a reverse proxy"},
		{"With coturn"},
		{"Without a name or certificate"},
		{"Several nodes"},
		{"Running a server", "On a LAN"},
	} {
		t.Run(headings[0], func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, bin)
			for _, heading := range headings {
				w.follow(heading)
			}
		})
	}
}

// install follows step 1, and returns the directory that is then /usr/local/bin.
func install(t *testing.T) string {
	if testing.Short() || runtime.GOARCH != "amd64" {
		t.Skip("takes a minute, and the page builds for amd64")
	}
	for tool := range strings.FieldsSeq("go unshare setpriv ss curl openssl dpkg systemd-analyze certbot pebble nginx turnserver nats-server chromium") {
		testenv.Tool(t, tool)
	}
	bin := filepath.Join(t.TempDir(), "bin")
	require.NoError(t, os.CopyFS(bin, os.DirFS("testdata/bin")))
	w := newWorld(t, bin)
	w.server.run("chmod 755 /usr/local/bin /usr/local/bin/*")
	// A static binary would need most packages compiled once more, and differs only
	// in that it runs on any Linux.
	w.server.follow(w.read(rented, "CGO_ENABLED=0 ", "").next())
	return bin
}

var everyWay = []string{"STUN", "TURN over UDP", "TURN over TCP", "relay ports", "sequencer"}

func onARentedServer(w *world, s *section) {
	w.certify(s)
	w.server.follow(s.next())
	assert.Empty(w.t, w.server.run("systemd-analyze verify --man=no /etc/systemd/system/instep.service 2>&1 | grep instep || true"))
	w.server.follow(s.next())
	w.server.await(443)

	ann, bob := w.home(netns.IPv4), w.home(netns.DualStack)
	check := s.next()
	report := bob.follow(check)
	assert.NotRegexp(w.t, "FAIL|warn|skip", report)
	assert.Equal(w.t, 2, strings.Count(report, "TURN over TLS"), "one for each family:\n%s", report)

	// The bots play a single round.
	duel := strings.TrimSpace(s.next().text) + " -length short"
	var friends sync.WaitGroup
	defer friends.Wait()
	for _, friend := range []home{ann, bob} {
		friends.Go(func() {
			output, err := friend.shell(duel).CombinedOutput()
			assert.NoError(w.t, err, "%s", output)
		})
	}
	// One reaches the sequencer through its NAT, and the other only by TURN over TLS.
	office := w.office()
	for _, friend := range []home{w.home(netns.IPv4), office} {
		friends.Go(func() {
			output, err := friend.shell(strings.Replace(duel, "friday", "sequenced", 1) + " -sequenced").CombinedOutput()
			assert.NoError(w.t, err, "%s", output)
		})
	}
	meet("wss://play.example.com/rooms/other", office, w.home(netns.IPv6))
	office.checkFault("play.example.com", `(?s)FAIL +STUN.*this network blocks it.*ok +TURN over TLS`)
	ann.checkFault("wss://"+w.public.String(), `FAIL +certificate.*\n.*Use a name that is in the certificate`)
	ann.checkFault("ws://play.example.com:443", "Use wss://")
}

func inAWebPage(w *world, s *section) {
	site, office := w.publicSite(), w.office()
	office.checkFault("play.example.com --origin "+site.origin, "Add the page's origin")
	w.server.follow(s.next())
	w.server.await(443)

	via := func(url string) string { return fmt.Sprint(url, " ", w.public) }
	overTLS := via("turns:play.example.com:443?transport=tcp")
	office.browse(site, secureRoom, overTLS)
	w.home(netns.IPv6).browse(site, secureRoom, overTLS, via("turn:play.example.com:3478?transport=udp"), via("turn:play.example.com:3478?transport=tcp"))
}

func withADrain(w *world, s *section) {
	w.server.follow(s.next())
	w.server.await(443)
	const room = "wss://play.example.com/rooms/drain"
	players := pair{w.office().join(room, ""), w.home(netns.IPv4).join(room, "")}.check(w.t, true)
	stop := w.server.shell("systemctl stop instep")
	require.NoError(w.t, stop.Start())
	time.Sleep(3 * time.Second) // well over systemd's default limit, on its stand-in's clock
	players.check(w.t, true).leave()

	// A player that has just exited may not have given its relays back.
	w.server.run("kill $(cat /run/instep.main) || true")
	require.NoError(w.t, stop.Wait())
}

func withTokens(w *world, s *section) {
	token := w.server.follow(s.next())
	w.server.await(443)
	ann, bob := w.home(netns.IPv4), w.home(netns.IPv4)
	ann.checkFault("play.example.com", "needs a room token")
	pair{ann.join(secureRoom, token), bob.join(secureRoom, token)}.check(w.t, true).leave()

	withSecret := "play.example.com --token-secret " + w.server.run(". /etc/instep/env; printf %s $INSTEP_TOKEN_SECRET")
	ann.checkFault(withSecret+" --token-audience chat", `"aud" claim must name "duel"`)
	ann.checkWell(withSecret+" --token-audience duel", everyWay...)
	ann.checkWell(secureRoom+" --token "+token, everyWay...)
}

func onOneMachine(w *world, s *section) {
	w.server.start(s.next().text, 7800)
	w.server.checkWell(s.room(), "STUN", "TURN over UDP", "TURN over TCP")
	pair{w.server.join(s.room(), ""), w.server.join(s.room(), "")}.check(w.t, false).leave()
	w.home(netns.IPv4).checkFault(plainRoom, "Nothing listens on port 7800")
}

// lan gives machines these addresses on one private network.
func (w *world) lan(members map[string]*machine) {
	hub := w.boot(w.Server(netns.Line{}))
	hub.Sh("ip link add hub type bridge; ip link set hub up")
	for address, m := range members {
		hub.Sh("ip link add port%[1]d type veth peer name private netns %[1]d; ip link set port%[1]d master hub up", m.init)
		m.Sh("ip address add %s/24 dev private; ip link set private up", address)
	}
}

func onALAN(w *world, s *section) {
	server, ann, bob := w.home(netns.IPv4), w.home(netns.IPv4), w.home(netns.IPv4)
	w.lan(map[string]*machine{"192.168.1.20": server.machine, "192.168.1.21": ann.machine, "192.168.1.22": bob.machine})
	server.start(s.next().text, 7800)
	ann.checkWell(s.room(), "STUN", "TURN over UDP", "TURN over TCP")
	pair{ann.join(s.room(), ""), bob.join(s.room(), "")}.check(w.t, false).leave()
}

func withoutAName(w *world, s *section) {
	ports := w.read(rented).ports() + s.ports()
	w.server.firewall(ports)
	serve := s.next().text
	w.server.start(serve, 7800)
	ann, bob := w.home(netns.IPv4), w.home(netns.IPv6)
	ann.checkWell(s.room(), everyWay...)
	pair{ann.join(s.room(), ""), bob.join(fmt.Sprintf("ws://[%s]:7800/rooms/friday", w.server.IPv6), "")}.check(w.t, true).leave()

	// The doctor finds each slip that a reader could make.
	for port, want := range map[string]string{
		"tcp dport 7800":        `FAIL +signalling.*\n.*Open 7800/tcp`,
		"udp dport 3478":        `FAIL +TURN over UDP.*\n.*Open 3478/udp.*\nok +TURN over TCP`,
		"tcp dport 3478":        `ok +TURN over UDP.*\nFAIL +TURN over TCP.*\n.*Open 3478/tcp`,
		"udp dport 49152-65535": `FAIL +relay ports.*\n.*Open the relay ports`,
	} {
		w.server.firewall(strings.ReplaceAll(ports, port+" accept;", ""))
		ann.checkFault(s.room(), want)
	}
	w.server.firewall("accept;")
	w.server.start("instep serve --listen :7810 --turn-listen :3479 --public-ip 198.51.100.250", 7810)
	ann.checkFault("ws://play.example.com:7810", "Nothing answers at 198.51.100.250.*--public-ip")
	ann.checkFault("ws://plya.example.com:7800", "Check the spelling")
	ann.checkFault("wss://play.example.com:7800", "This port has no TLS")
}

func withCoturn(w *world, s *section) {
	turn := w.boot(w.Server(netns.Line{}))
	w.name("turn.example.com", turn.IPv4)
	turn.firewall(w.read(rented).ports())
	config := s.next()
	turn.follow(config)
	turn.follow(s.next())
	turn.await(3478)
	w.server.start(s.next().text, 7800)

	ann := w.home(netns.IPv4)
	report, well := ann.doctor("--timeout 30s " + plainRoom)
	assert.True(w.t, well, report)
	assert.Regexp(w.t, "ok +relay ports", report)
	assert.NotContains(w.t, report, "denied-peer-ip")
	meet(plainRoom, ann, w.home(netns.IPv4))
	ann.browse(w.localSite(ann), plainRoom,
		fmt.Sprint("turn:turn.example.com:3478?transport=udp ", turn.IPv4),
		fmt.Sprint("turn:turn.example.com:3478?transport=tcp ", turn.IPv4))

	// The doctor finds what a shorter recipe would leave out.
	for edit, want := range map[string]string{
		"/^realm/d; /^denied-peer-ip/d":  `(?s)Set realm.*Set denied-peer-ip`,
		"s/^static-auth-secret=/&wrong/": "Make --ice-secret the same",
	} {
		turn.follow(config)
		turn.run("sed -i '" + edit + "' " + config.file + "; systemctl restart coturn")
		turn.await(3478)
		ann.checkFault(plainRoom, want)
	}
}

func behindNginx(w *world, s *section) {
	w.certify(w.read(rented))
	w.server.firewall(w.read(rented).ports() + s.ports())
	w.server.follow(s.next())
	w.server.follow(s.next())
	w.server.await(443)
	ann, bob := w.home(netns.IPv4), w.home(netns.IPv6)
	ann.checkFault("play.example.com", "reverse proxy or load balancer cannot reach the server")
	w.server.start(s.next().text, 7800)
	ann.checkWell("play.example.com --origin https://play.example.com", everyWay...)
	meet(secureRoom, ann, bob) // bob is offered IPv6 only if his address has come through

	const served = "openssl s_client -connect play.example.com:443 </dev/null 2>/dev/null | openssl x509 -noout -serial"
	before := ann.run(served)
	w.server.run("certbot renew --force-renewal --no-random-sleep-on-renew")
	roomtest.Until(w.t, "nginx serves the renewed certificate", func() bool { return ann.run(served) != before })
}

func onSeveralNodes(w *world, s *section) {
	bus := w.boot(w.Server(netns.Line{}))
	nodes := []*machine{w.boot(w.Server(netns.Line{})), w.boot(w.Server(netns.Line{}))}
	w.lan(map[string]*machine{"10.0.0.5": bus, "10.0.0.8": nodes[0], "10.0.0.9": nodes[1]})
	bus.start("export TMPDIR=/run\n"+s.next().text, 4222)
	serve := s.next().text

	var players pair
	for i, node := range nodes {
		node.firewall(w.read(rented).ports() + s.ports() + "tcp dport 7800 accept;")
		node.start(strings.ReplaceAll(serve, "203.0.113.8", node.IPv4.String()), 7800)
		room := fmt.Sprintf("ws://%s:7800/rooms/friday", node.IPv4)
		h := w.home(netns.IPv4)
		h.checkWell(room, everyWay...)
		players[i] = h.join(room, "")
	}
	players.check(w.t, true).leave()
}
