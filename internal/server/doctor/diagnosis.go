//go:build !js

package doctor

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/pion/stun/v4"

	"github.com/instep-netcode/instep/internal/server/relay"
)

// diagnosis judges trials side by side, since silence alone has many causes.
type diagnosis struct {
	rooms  netip.Addr // where signalling worked
	trials []trial
}

func (d diagnosis) has(matches func(trial) bool) bool { return slices.ContainsFunc(d.trials, matches) }

func (d diagnosis) judge(t trial) Finding {
	switch {
	case t.err == nil && t.check == STUN:
		return Finding{t.check, Passed, fmt.Sprintf("%v sees this machine as %v, in %s", t.addr, t.seenAs, millis(t.took)), ""}
	case t.err == nil:
		return Finding{t.check, Passed, fmt.Sprintf("%v relays at %v, in %s", t.addr, t.relay, millis(t.took)), ""}
	case isNoRoute(t.err):
		return Finding{t.check, Skipped, fmt.Sprintf("this machine has no route to %v", t.addr), ""}
	}
	return Finding{t.check, Failed, fmt.Sprintf("%v: %s", t.addr, cause(t.err)), d.fix(t)}
}

func (d diagnosis) fix(t trial) string {
	if f, ok := badCertificate(t.err); ok {
		return f.Fix + " The name comes from --turn-tls-host or --turn-host, if set."
	}
	if refusal, ok := errors.AsType[*stun.TurnError](t.err); ok {
		return fixForCode(refusal.ErrorCodeAttr.Code)
	}
	if _, ok := errors.AsType[wrongSource](t.err); ok {
		return fixForSource
	}
	host := t.addr.Addr()
	alive := host == d.rooms || d.has(func(other trial) bool { return other.addr.Addr() == host && !isSilence(other.err) })
	port := fmt.Sprintf("%d/%s", t.addr.Port(), t.network())
	switch {
	case errors.Is(t.err, errNothingPasses):
		return fmt.Sprintf("Let the server reach its own address %v: check external-ip and denied-peer-ip in coturn, and its firewall.", t.relay.Addr())
	case isLocal(host) && !isLocal(d.rooms):
		return "The server offers a private address. Set --public-ip to the one that players reach, and --turn-listen to :3478."
	case isRefused(t.err):
		return "Nothing listens on " + port + " there. Check --public-ip, and --turn-listen or --ice-url."
	case !alive && host.Is4() == d.rooms.Is4():
		return fmt.Sprintf("Nothing answers at %v, though the rooms do at %v. Check --public-ip, --turn-host or --ice-url, and open %s there.", host, d.rooms, port)
	case host.Is6():
		return "Open " + port + " for IPv6 too, in the provider's firewall and the server's own."
	}
	return "Open " + port + " in the provider's firewall and the server's own. If it is open, this network blocks it: try from another."
}

const fixForSource = "A NAT drops such answers. Give --turn-listen the one address that players reach, or listening-ip and relay-ip in coturn."

func fixForCode(code stun.ErrorCode) string {
	switch code {
	case stun.CodeUnauthorized:
		return "The TURN server refuses the room's credentials. Make --ice-secret the same as its static-auth-secret, give every node one secret, and check the clocks."
	case stun.CodeAllocQuotaReached:
		return "A quota of relays is used up, or the server is draining. See --relays, --relays-per-address and --relays-per-peer."
	case stun.CodeInsufficientCapacity:
		// Of two requests at once for the last relay of a quota, the loser gets this code too.
		return "The server has no port for a relay, or a quota of relays is used up. Widen --relay-ports, and check --relays and its limit of open files."
	}
	return "The TURN server's log may say why."
}

// relays judges what lies behind the TURN servers, once for each.
func (d diagnosis) relays() (findings []Finding) {
	add := func(f Finding) {
		if !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	for _, t := range d.trials {
		if t.err != nil || t.check == STUN {
			continue
		}
		if t.triedPorts {
			add(judgePorts(t))
		}
		if isLocal(t.relay.Addr()) && !isLocal(d.rooms) {
			add(Finding{RelayPorts, Failed, fmt.Sprintf("relays are at the private address %v", t.relay.Addr()), "Set --public-ip, or external-ip in coturn."})
		}
		if t.realm == "" {
			add(Finding{TURN, Failed, t.uri.Host + " names no realm, so Chromium gets no relay", "Set realm in coturn."})
		}
		if t.allowsInside {
			add(Finding{TURN, Warning, t.uri.Host + " is willing to relay into its own private network", "Set denied-peer-ip in coturn."})
		}
	}
	return findings
}

func judgePorts(t trial) Finding {
	if t.portsErr == nil {
		return Finding{RelayPorts, Passed, fmt.Sprintf("packets pass to and from %v", t.relay), ""}
	}
	f := Finding{RelayPorts, Failed, fmt.Sprintf("%v: %s", t.relay, cause(t.portsErr)), fixForSource}
	if _, ok := errors.AsType[wrongSource](t.portsErr); ok {
		return f
	}
	if errors.Is(t.portsErr, errNearby) {
		return Finding{RelayPorts, Skipped, errNearby.Error(), ""}
	}
	f.Fix = "Open the relay ports for UDP, by default 49152-65535, in the provider's firewall and the server's own."
	if t.seenAs.IsValid() && !relay.IsPublic(t.seenAs.Addr()) {
		f.Fix += fmt.Sprintf(" Relays serve the reserved address %v only if --relay-allow names it.", t.seenAs.Addr())
	}
	return f
}

// gaps names the players for whom nothing is offered.
func (d diagnosis) gaps() []Finding {
	isTURN := func(t trial) bool { return t.check != STUN }
	switch {
	case len(d.trials) == 0:
		return []Finding{{TURN, Warning, "no STUN or TURN is on offer, so only players on one network can link", "Leave out --no-turn, or set --ice-url."}}
	case !d.has(isTURN):
		return []Finding{{TURN, Warning, "none is on offer, so players behind strict NATs cannot link", "Leave out --no-turn, or add a turn: server to --ice-url."}}
	case !d.has(func(t trial) bool { return isTURN(t) && !isNoRoute(t.err) }):
		return []Finding{{TURN, Failed, "none is in reach of this machine's version of IP", "Set --turn-host to the server's name, or --public-ipv6."}}
	case !isLocal(d.rooms) && !d.has(func(t trial) bool { return t.check == TURNOverTLS && t.addr.Port() == 443 }):
		return []Finding{{TURNOverTLS, Warning, "it is not on offer at port 443, so players whose network allows only HTTPS cannot link", "Set --turn-tls-listen :443, which may be the same as --listen."}}
	}
	return nil
}
