package deploytest

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/testkit/netns"
)

const secret = "5b1f0c7e9a3d4f6885b1f0c7e9a3d4f6885b1f0c7e9a3d4f6885b1f0c7e9a3d4"

// world is an internet on which one reader follows the page.
type world struct {
	*netns.Internet
	t   *testing.T
	bin string

	server *machine   // play.example.com
	public netip.Addr // its address on the page, which is not its first

	machines []*machine
	files    []block // what publish has added
}

func newWorld(t *testing.T, bin string) *world {
	w := &world{Internet: netns.New(t), t: t, bin: bin}
	w.server = w.boot(w.Server(netns.Line{Family: netns.DualStack}))
	w.public = w.AddAddress(w.server.Host)
	w.name("play.example.com", w.public, w.server.IPv6)
	return w
}

func (w *world) boot(host *netns.Host) *machine {
	m := newMachine(w.t, host, w.bin)
	for _, b := range w.files {
		m.appendTo(b.file, b.text)
	}
	w.machines = append(w.machines, m)
	return m
}

// publish adds to a file on every machine, now and to come.
func (w *world) publish(file, text string) {
	w.files = append(w.files, block{text, file})
	for _, m := range w.machines {
		m.appendTo(file, text)
	}
}

func (w *world) name(name string, addrs ...netip.Addr) {
	for _, addr := range addrs {
		w.publish("/etc/hosts", fmt.Sprintln(addr, name, name+".")) // WebRTC in Chromium asks with the dot
	}
}

// home is a player's machine, behind a strict NAT.
type home struct {
	*machine
	router *netns.Host
}

func (w *world) home(family netns.Family) home {
	h := w.Home(netns.HomeConfig{NAT: netns.Strict, Line: netns.Line{Family: family, Delay: 10 * time.Millisecond}})
	return home{w.boot(h.Host), h.Router}
}

// office returns a home whose network allows nothing but port 443.
func (w *world) office() home {
	h := w.home(netns.IPv4)
	h.router.Drop("meta l4proto udp")
	h.router.Drop("tcp flags == syn tcp dport != 443")
	return h
}

// read returns a section with the reader's own values in place of the examples.
// Those can be given as pairs, on top of the usual ones.
func (w *world) read(heading string, values ...string) *section {
	values = append(values, "203.0.113.7", w.public.String(), "=SECRET", "="+secret)
	return parseSection(strings.NewReplacer(values...).Replace(readPage(w.t)[heading]))
}

// follow hands a section to its variant, which has to use every block.
func (w *world) follow(heading string) {
	s := w.read(heading)
	variants[heading](w, s)
	assert.Empty(w.t, s.blocks, heading)
}

// certify follows steps 2 and 3, with Pebble as the certificate authority.
func (w *world) certify(s *section) {
	authority := w.boot(w.Server(netns.Line{Family: netns.DualStack}))
	authority.start(`
		cd /run
		openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pebble -keyout key -out cert
		echo '{"pebble": {"listenAddress": ":14000", "managementListenAddress": ":15000",
			"certificate": "cert", "privateKey": "key", "httpPort": 80, "tlsPort": 443}}' > config
		PEBBLE_VA_NOSLEEP=1 PEBBLE_WFE_NONCEREJECT=0 pebble -config config`, 15000)
	authority.await(14000)
	w.publish("/etc/ssl/certs/ca-certificates.crt", authority.run("curl -sSk https://localhost:15000/roots/0"))
	// The last two answer what certbot would ask the reader.
	w.server.appendTo("/etc/letsencrypt/cli.ini", fmt.Sprintf(`
server = https://%s:14000/dir
no-verify-ssl = true
agree-tos = true
register-unsafely-without-email = true
`, authority.IPv4))

	s.next() // step 1 is followed once, for all worlds
	w.server.firewall(s.ports())
	w.server.follow(s.next())
}

// doctor returns the doctor's report, and whether it found all well.
func (m *machine) doctor(args string) (report string, well bool) {
	output, err := m.shell("instep doctor " + args).CombinedOutput()
	return string(output), err == nil
}

// checkWell requires that no check fails, and that the named ones pass.
func (m *machine) checkWell(args string, checks ...string) {
	m.t.Helper()
	report, well := m.doctor("--timeout 30s " + args)
	assert.True(m.t, well, report)
	for _, check := range checks {
		assert.Regexp(m.t, "ok +"+check, report)
	}
}

// checkFault requires that the doctor fails, and says something that matches.
func (m *machine) checkFault(args, pattern string) {
	m.t.Helper()
	var report string
	var well bool
	// A fault shows as a wait. So does a loaded machine, which gets a longer one.
	for _, timeout := range []string{"1s", "5s", "20s"} {
		report, well = m.doctor("--timeout " + timeout + " " + args)
		if regexp.MustCompile(pattern).MatchString(report) {
			break
		}
	}
	assert.False(m.t, well, report)
	assert.Regexp(m.t, pattern, report)
}
