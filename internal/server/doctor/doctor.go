//go:build !js

// Package doctor tries a server as a player would, and says what to fix. It joins
// a room, and then uses each STUN and TURN server that the room offers, and its sequencer.
package doctor

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode"
)

// DefaultTimeout is how long each step of a check may take.
const DefaultTimeout = 5 * time.Second

// Config says what to examine.
type Config struct {
	Room     Room
	Token    string
	Password string
	Origin   string         // of the web page to pose as, if any
	Timeout  time.Duration  // the default is DefaultTimeout
	Roots    *x509.CertPool // the default is the system's
}

// Verdict is how a check ended.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "ok"
	Skipped Verdict = "skip" // it cannot be tried from this machine
	Warning Verdict = "warn" // some players are shut out, or soon will be
	Failed  Verdict = "FAIL"
)

// Check names what was tried.
type Check string

// The checks.
const (
	Signalling  Check = "signalling"
	Certificate Check = "certificate"
	STUN        Check = "STUN"
	TURN        Check = "TURN"
	TURNOverUDP Check = "TURN over UDP"
	TURNOverTCP Check = "TURN over TCP"
	TURNOverTLS Check = "TURN over TLS"
	RelayPorts  Check = "relay ports"
	Sequencer   Check = "sequencer"
)

// Finding is the result of one check. Its texts are safe to print in a terminal.
type Finding struct {
	Check   Check
	Verdict Verdict
	Detail  string // what happened
	Fix     string // what to do about it, if anything
}

// Examine runs every check that the server's answers allow.
func Examine(ctx context.Context, cfg Config) []Finding {
	cfg.Timeout = cmp.Or(cfg.Timeout, DefaultTimeout)
	v, findings := join(ctx, cfg)
	if v != nil {
		var sequencer []Finding
		var trying sync.WaitGroup
		if v.sequencer != nil {
			trying.Go(func() { sequencer = append(sequencer, v.sequencer.examine(ctx, cfg)) })
		}
		findings = append(findings, examineOffer(ctx, cfg, v)...)
		trying.Wait()
		findings = append(findings, sequencer...)
	}
	for i, f := range findings {
		findings[i].Detail, findings[i].Fix = printable(f.Detail), printable(f.Fix)
	}
	return findings
}

// printable keeps a server's words short, and from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf("%.500s", text))
}

func millis(d time.Duration) string { return fmt.Sprint(d.Milliseconds(), " ms") }
