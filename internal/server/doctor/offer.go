//go:build !js

package doctor

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/pion/stun/v4"
)

const (
	maxURLs      = 16 // of an offer, that are tried
	maxAddresses = 4  // of one name
)

// endpoint is one way to reach a STUN or TURN server.
type endpoint struct {
	check              Check
	uri                *stun.URI
	addr               netip.AddrPort
	username, password string
}

// examineOffer tries the offered servers all at once, since a fault shows as a wait.
func examineOffer(ctx context.Context, cfg Config, v *visit) []Finding {
	endpoints, findings := v.endpoints(ctx, cfg)
	whole := len(findings) == 0
	trials := make([]trial, len(endpoints))
	var trying sync.WaitGroup
	for i, e := range endpoints {
		trials[i] = trial{endpoint: e, cfg: cfg}
		trying.Go(func() { trials[i].run(ctx) })
	}
	trying.Wait()

	d := diagnosis{v.server, trials}
	for _, t := range trials {
		findings = append(findings, d.judge(t))
	}
	findings = append(findings, d.relays()...)
	if whole {
		findings = append(findings, d.gaps()...)
	}
	return findings
}

// endpoints looks up the offer's names. The findings are for what cannot be tried.
func (v *visit) endpoints(ctx context.Context, cfg Config) (endpoints []endpoint, findings []Finding) {
	ctx, cancel := context.WithTimeout(ctx, cfg.Timeout)
	defer cancel()
	urls := 0
	for _, server := range v.offer {
		for _, url := range server.URLs {
			urls++
			if urls > maxURLs {
				return endpoints, append(findings, Finding{TURN, Skipped, fmt.Sprintf("only the first %d servers are tried", maxURLs), ""})
			}
			more, problem := resolve(ctx, url, endpoint{username: server.Username, password: server.Credential})
			endpoints, findings = append(endpoints, more...), append(findings, problem...)
		}
	}
	return endpoints, findings
}

// resolve returns a copy of e for each address of url, or else one finding.
func resolve(ctx context.Context, url string, e endpoint) (endpoints []endpoint, problem []Finding) {
	uri, err := stun.ParseURI(url)
	if err != nil {
		return nil, []Finding{{TURN, Failed, fmt.Sprintf("%q is not the URL of a STUN or TURN server", url), "Write it like turn:example.com:3478."}}
	}
	e.uri, e.check = uri, checkFor(uri)
	if e.check == "" {
		return nil, []Finding{{TURN, Skipped, url + " is of a kind that browsers do not use", ""}}
	}
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", uri.Host)
	if err != nil {
		return nil, []Finding{{e.check, Failed, cause(err), "Check that name in --turn-host, --turn-tls-host or --ice-url, and its record in the DNS."}}
	}
	slices.SortFunc(addrs, netip.Addr.Compare)
	addrs = slices.Compact(addrs)
	for _, addr := range addrs[:min(len(addrs), maxAddresses)] {
		e.addr = netip.AddrPortFrom(addr.Unmap(), uint16(uri.Port))
		endpoints = append(endpoints, e)
	}
	return endpoints, nil
}

func checkFor(uri *stun.URI) Check {
	switch {
	case uri.Scheme == stun.SchemeTypeSTUN:
		return STUN
	case uri.Scheme == stun.SchemeTypeTURN && uri.Proto == stun.ProtoTypeTCP:
		return TURNOverTCP
	case uri.Scheme == stun.SchemeTypeTURN:
		return TURNOverUDP
	case uri.Scheme == stun.SchemeTypeTURNS && uri.Proto == stun.ProtoTypeTCP:
		return TURNOverTLS
	}
	return ""
}

// network returns "udp" or "tcp".
func (e endpoint) network() string {
	if e.check == STUN || e.check == TURNOverUDP {
		return "udp"
	}
	return "tcp"
}
