// Package hashcheck finds out whether the members of a match agree on its state.
//
// Each member hashes the state after every confirmed tick, and posts a digest of
// each window of hashes in its own stream. The digests are thus part of the
// confirmed log, and every peer reaches the same verdict on the same tick.
package hashcheck

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/session/roster"
)

const (
	// Window is the number of ticks that one digest covers.
	Window = 32
	// maxOpen is how many windows may await a verdict. The limits on input delay
	// and prediction keep a working peer well below it.
	maxOpen = 16
)

// Checker collects digests. It is plain data, and part of a snapshot.
type Checker struct {
	From     instep.Tick // the start of the oldest window without a verdict
	Hashes   []uint64    // this peer's own, of each tick from From on
	Stamps   []uint8     // the roster's at the end of each whole window of them
	Accounts []Account
	Void     instep.Tick // windows that start before it were overtaken by a repair
	Repairs  int64       // that count towards the cap
}

// Account is what one member has posted.
type Account struct {
	ID      roster.ID
	Seat    instep.Player   // its lowest, which breaks ties
	First   instep.Tick     // the start of the first window that it answers for
	Digests []stream.Digest // oldest first
	Foreign uint8           // how many digests in a row had another stamp
	Judged  bool            // it has been in a verdict, or started the match
	Side    uint32          // its digest in that verdict
}

// Begin starts the checker of a match whose first tick is not always 0. The ticks of
// that window before it count as agreed.
func (c *Checker) Begin(tick instep.Tick) { c.From, c.Hashes = tick/Window*Window, Padding(tick) }

// Padding returns hashes for the ticks of a window that lie before a match's first.
func Padding(first instep.Tick) []uint64 {
	const agreed = 1 // any hash but that of a tick which went unhashed
	return slices.Repeat([]uint64{agreed}, int(first%Window))
}

// Marked sets the hash after a tick of a game that has ended apart from that of one
// that is in the same state but goes on. over is the tick after the game's last.
func Marked(hash uint64, tick, over instep.Tick) uint64 {
	const ended = 0x656e646564
	if tick+1 >= over {
		return hash ^ ended
	}
	return hash
}

// Add makes a member answer for the windows from its first input on.
func (c *Checker) Add(m roster.Member) {
	c.Accounts = append(c.Accounts, Account{
		ID: m.ID, Seat: m.Seats.Lowest(), First: m.From / Window * Window, Judged: m.Admitted == 0,
	})
}

// Remove forgets the i'th member.
func (c *Checker) Remove(i int) { c.Accounts = slices.Delete(c.Accounts, i, i+1) }

// Post takes the next digest of the i'th member, unless it has posted too many.
func (c *Checker) Post(i int, digest stream.Digest) bool {
	p := &c.Accounts[i]
	if len(p.Digests) >= maxOpen {
		return false
	}
	p.Digests = append(p.Digests, digest)
	return true
}

// Overdue reports whether the i'th member has held up a verdict for longer than
// a working peer can.
func (c *Checker) Overdue(i int) bool {
	return len(c.Hashes) >= maxOpen*Window && c.Accounts[i].owes(c.From)
}

// Diverged reports whether the i'th member plays on in another history than
// this one, in which others have left.
func (c *Checker) Diverged(i int) bool { return c.Accounts[i].Foreign >= 3 }

func (p *Account) digest() uint32 { return p.Digests[0].States }

func (p *Account) owes(from instep.Tick) bool { return p.First <= from && len(p.Digests) == 0 }

// Record takes this peer's hash of the next confirmed tick, and the roster's
// stamp after it. If that completes a window, it returns the digest to post.
func (c *Checker) Record(hash uint64, stamp uint8) (digest stream.Digest, complete bool) {
	c.Hashes = append(c.Hashes, hash)
	if n := len(c.Hashes); n%Window == 0 {
		c.Stamps = append(c.Stamps, stamp)
		return stream.Digest{States: DigestOf(c.Hashes[n-Window:]), Stamp: stamp}, true
	}
	return stream.Digest{}, false
}

// DigestOf sums up the hashes of a window.
func DigestOf(hashes []uint64) uint32 {
	var sum uint64
	for _, h := range hashes {
		sum = (sum ^ sum>>32 ^ h) * 0x9e3779b97f4a7c15
	}
	return uint32(sum >> 32)
}

// Due reports whether the oldest window has all its digests.
func (c *Checker) Due() bool {
	if len(c.Hashes) < Window {
		return false
	}
	for i := range c.Accounts {
		if c.Accounts[i].owes(c.From) {
			return false
		}
	}
	return true
}

// Judge gives the verdict on a window that is Due. The verdict's Hashes are
// copied into buf.
func (c *Checker) Judge(buf []uint64) Verdict {
	v := Verdict{From: c.From, Hashes: append(buf[:0], c.Hashes[:Window]...), Void: c.From < c.Void}
	var few [instep.MaxSeats]*Account
	accounts := few[:0]
	for i := range c.Accounts {
		// A member on its way out may have confirmed inputs that a vote then cut
		// off. Its stamp shows that, and its digest is of another history.
		switch p := &c.Accounts[i]; {
		case p.First > c.From:
		case p.Digests[0].Stamp != c.Stamps[0]:
			p.Foreign++
		case !v.Void:
			p.Foreign, accounts = 0, append(accounts, p)
		}
	}
	if len(accounts) > 0 {
		v.compare(accounts)
	}
	for _, p := range accounts {
		p.Judged, p.Side = true, p.digest()
	}
	for i := range c.Accounts {
		if p := &c.Accounts[i]; p.First <= c.From {
			p.Digests = slices.Delete(p.Digests, 0, 1)
		}
	}
	c.Stamps = slices.Delete(c.Stamps, 0, 1)
	c.From += Window
	c.Hashes = slices.Delete(c.Hashes, 0, Window)
	return v
}

// Repaired notes that every peer has the same state again, with tick next to run.
func (c *Checker) Repaired(tick instep.Tick) {
	c.Void = tick
	for i := range c.Accounts {
		c.Accounts[i].Judged, c.Accounts[i].Side = true, 0
	}
}

// Sound reports whether a checker from another peer fits a roster at a tick.
func (c *Checker) Sound(r *roster.Roster, tick instep.Tick) bool {
	return c.From >= 0 && c.From%Window == 0 && c.From+instep.Tick(len(c.Hashes)) == tick &&
		len(c.Hashes) <= 2*maxOpen*Window && len(c.Stamps) == len(c.Hashes)/Window &&
		slices.EqualFunc(c.Accounts, r.Members, func(p Account, m roster.Member) bool {
			return p.ID == m.ID && len(p.Digests) <= maxOpen
		})
}
