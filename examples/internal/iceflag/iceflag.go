// Package iceflag reads STUN and TURN servers from the examples' command lines.
package iceflag

import (
	"errors"
	"flag"
	"strings"

	"github.com/instep-netcode/instep/transport/signal"
)

const forms = "stun:HOST:PORT or turn:USER:PASSWORD@HOST:PORT"

// Var defines the flag -ice, each use of which adds to servers.
func Var(flags *flag.FlagSet, servers *[]signal.ICEServer) {
	flags.Func("ice", "a STUN or TURN `server`, as "+forms+"; may be repeated", func(text string) error {
		scheme, address, _ := strings.Cut(text, ":")
		var server signal.ICEServer
		if at := strings.LastIndex(address, "@"); at >= 0 {
			// Short-lived TURN user names contain a colon themselves.
			if colon := strings.LastIndex(address[:at], ":"); colon >= 0 {
				server.Username, server.Credential = address[:colon], address[colon+1:at]
			}
			address = address[at+1:]
		}
		stun := scheme == "stun" || scheme == "stuns"
		turn := (scheme == "turn" || scheme == "turns") && server.Username != ""
		if !stun && !turn || address == "" || strings.HasPrefix(address, "/") {
			return errors.New("write it as " + forms)
		}
		server.URLs = []string{scheme + ":" + address}
		*servers = append(*servers, server)
		return nil
	})
}
