//go:build !js

package oneport

import (
	"crypto/rand"
	"slices"

	"github.com/pion/ice/v4"
	"github.com/pion/stun/v4"

	"github.com/instep-netcode/instep/internal/webrtc/describe"
	"github.com/instep-netcode/instep/internal/webrtc/udppath"
)

const (
	// userLength leaves half of a transaction ID to chance.
	userLength = stun.TransactionIDSize / 2
	// maxRoutes is the most addresses from which one link's peer may send checks.
	maxRoutes = 16
	// checkPriority is that of a peer-reflexive candidate (RFC 8445, section 5.1.2.1).
	checkPriority = 110<<24 | 65535<<8 | 255
)

func newUser() string { return rand.Text()[:userLength] }

// route is one way between the port and a link's peer.
type route struct {
	link   *link
	path   udppath.Path
	writer udppath.Writer

	// Only the port's goroutine uses these.
	check  [stun.TransactionIDSize]byte // which nobody learns but by receiving there
	proven bool
}

// checker is the controlled side of ICE for one link. It answers the peer's checks, and
// returns each with one of its own until that address has answered. Only the port's
// goroutine calls it.
type checker struct {
	link           *link
	user, password string
	remote         describe.Description
	routes         []*route
}

// answer reports whether the check was the peer's.
func (c *checker) answer(check *stun.Message, from udppath.Path) bool {
	own := stun.NewShortTermIntegrity(c.password)
	if own.Check(check) != nil {
		return false
	}
	r := c.routeFor(from)
	if r == nil {
		return false
	}
	// This side's check goes first, so that it is answered before the peer sends data.
	if !r.proven {
		c.send(r, stun.BindingRequest, stun.NewTransactionIDSetter(r.check), stun.NewUsername(c.remote.User+":"+c.user),
			ice.AttrControlled(0), ice.PriorityAttr(checkPriority), stun.NewShortTermIntegrity(c.remote.Password))
	}
	seen := &stun.XORMappedAddress{IP: from.Remote.Addr().AsSlice(), Port: int(from.Remote.Port())}
	c.send(r, stun.BindingSuccess, stun.NewTransactionIDSetter(check.TransactionID), seen, own)
	return true
}

// routeFor returns nil if the route would be one too many.
func (c *checker) routeFor(path udppath.Path) *route {
	if i := slices.IndexFunc(c.routes, func(r *route) bool { return r.path == path }); i >= 0 {
		return c.routes[i]
	}
	if len(c.routes) == maxRoutes {
		return nil
	}
	r := &route{link: c.link, path: path, writer: path.On(c.link.port.socket)}
	_, _ = rand.Read(r.check[:]) // it never fails
	copy(r.check[:], c.user)
	c.routes = append(c.routes, r)
	return r
}

func (c *checker) send(r *route, parts ...stun.Setter) {
	if m, err := stun.Build(append(parts, stun.Fingerprint)...); err == nil {
		c.link.write(r, m.Raw)
	}
}

// confirm takes the answer to one of this side's checks.
func (c *checker) confirm(answer *stun.Message, from udppath.Path) {
	for _, r := range c.routes {
		if !r.proven && r.path == from && r.check == answer.TransactionID && stun.NewShortTermIntegrity(c.remote.Password).Check(answer) == nil {
			r.proven = true
			c.link.port.open(r)
		}
	}
}
