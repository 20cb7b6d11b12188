package narrow

import (
	"math/rand/v2"
	"time"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/internal/testkit/virtual"
)

// noise returns bytes that do not compress, the same on every peer.
func noise(size int) []byte {
	bytes := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(bytes) // it cannot fail
	return bytes
}

// world is the standard game, with a state of any size and a Step of any cost.
type world struct {
	virtual.Standard
	Ballast []byte

	machine *virtual.Machine `instep:"-"`
	cost    time.Duration    `instep:"-"`
}

func (w *world) Step(f instep.Frame[uint16]) {
	w.Standard.Step(f)
	if w.cost > 0 {
		w.machine.Spend(w.cost) //instep:allow this is how a Step takes virtual time
	}
}

// letter is an input that is mostly small.
type letter struct {
	Buttons uint16
	Text    []byte
}

// Predict holds the buttons, and sends no text.
func (l letter) Predict() letter { return letter{Buttons: l.Buttons} }

// mailbox is a game that notes when a text last came.
type mailbox struct {
	Delivered instep.Tick
}

func (m *mailbox) Step(f instep.Frame[letter]) {
	for _, in := range f.Inputs {
		if len(in.Text) > 0 {
			m.Delivered = f.Tick
		}
	}
}

// grove is the part of a forest that never changes.
type grove struct {
	Trees [2000]fixed.Vec2
}

func newGrove() (g grove) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range g.Trees {
		g.Trees[i] = fixed.V2(fixed.Num(random.Int64N(int64(1000*fixed.One))), fixed.Num(random.Int64N(int64(1000*fixed.One))))
	}
	return g
}

// sparks is a short slice whose length changes five times a second.
type sparks struct {
	Lit []uint32
}

func (s *sparks) Step(f instep.Frame[uint16]) {
	if f.Tick%12 != 0 {
		return
	}
	if len(s.Lit) == 8 {
		s.Lit = s.Lit[:0]
	} else {
		s.Lit = append(s.Lit, uint32(f.Rand.Uint64()))
	}
}

// sparksFirst and sparksLast are one game, with its fields in either order.
type (
	sparksFirst struct {
		sparks
		grove
	}
	sparksLast struct {
		grove
		sparks
	}
)
