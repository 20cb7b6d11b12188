package netsim_test

import (
	"fmt"
	"time"

	"github.com/instep-netcode/instep/transport/netsim"
)

// A seed gives the same losses and the same order on every run and every CPU.
func Example() {
	network := netsim.New(1, netsim.Bad)
	a, b := network.Join(), network.Join()
	for _, letter := range []byte("abcdefghijklmnop") {
		_ = a.Send(b.Self(), []byte{letter})
		network.Advance(10 * time.Millisecond)
	}
	network.Advance(time.Second)
	for packet, ok := b.Receive(); ok; packet, ok = b.Receive() {
		fmt.Printf("%s", packet.Data)
	}
	// Output: acbegdfhjmolpn
}
