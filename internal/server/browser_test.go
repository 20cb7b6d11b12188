//go:build !js

package server

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/server/relay"
	"github.com/instep-netcode/instep/internal/testkit/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// relayedGreeting joins a room as docs/signalling.md describes, and links two
// connections through the TURN server that it is offered, over one transport.
const relayedGreeting = `(async transport => {
	const room = new WebSocket("ws://" + location.host + "/rooms/friday");
	room.onopen = () => room.send(JSON.stringify({type: "hello", version: 1}));
	const {iceServers} = JSON.parse((await new Promise(resolve => room.onmessage = resolve)).data);
	new RTCPeerConnection({iceServers}).close();
	iceServers[1].urls = iceServers[1].urls.filter(url => url.endsWith(transport));

	const [a, b] = [0, 1].map(() => new RTCPeerConnection({iceServers, iceTransportPolicy: "relay"}));
	const describe = async (from, to) => {
		const gathered = new Promise(resolve => from.onicecandidate = e => e.candidate || resolve());
		await from.setLocalDescription();
		await gathered;
		await to.setRemoteDescription(from.localDescription);
	};
	const channel = a.createDataChannel("");
	channel.onopen = () => channel.send("hello over " + transport);
	const greeting = new Promise(resolve => b.ondatachannel = e => e.channel.onmessage = m => resolve(m.data));
	await describe(a, b);
	await describe(b, a);
	return greeting;
})(%q)`

func TestABrowserUsesTheRelayThatItIsOffered(t *testing.T) {
	browser := browsertest.Start(t)
	n := start(t, Config{Listen: browsertest.Address + ":0", Relay: &relay.Config{Listen: browsertest.Address + ":0"}})
	tab := browser.Open("http://" + n.address())
	for _, transport := range []string{"udp", "tcp"} {
		assert.Equal(t, "hello over "+transport, browsertest.Eval[string](tab, fmt.Sprintf(relayedGreeting, transport)))
	}
	assert.Positive(t, metric(t, n.MetricsURL, "instep_relay_bytes_total"))
}
