//go:build !js

package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/ice/v4"
	"github.com/pion/stun/v4"

	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/internal/webrtc/describe"
	"github.com/instep-netcode/instep/internal/webrtc/oneport"
	"github.com/instep-netcode/instep/transport"
)

// sequencerOffer is what a room's sequencer has said of itself.
type sequencerOffer struct {
	refusal *roomwire.Message // nil if the server has one to give
	err     error
	peer    transport.Peer
	answer  describe.Description
	addr    netip.AddrPort // the first that it names
}

// ownSide is enough of a description to be answered. No handshake follows.
var ownSide = describe.Description{Section: "0", User: "doctor", Password: "only-the-doctor-is-asking", Fingerprint: "sha-256 00", Setup: describe.Either}

// askForSequencer goes as far towards a link as learning where and how to send a check.
func askForSequencer(ctx context.Context, socket *websocket.Conn) *sequencerOffer {
	s := new(sequencerOffer)
	s.err = socket.Write(ctx, websocket.MessageText, roomwire.Message{Type: roomwire.Sequencer}.Encode())
	for s.err == nil && s.refusal == nil && !s.addr.IsValid() {
		s.err = s.read(ctx, socket)
	}
	return s
}

func (s *sequencerOffer) read(ctx context.Context, socket *websocket.Conn) error {
	_, frame, err := socket.Read(ctx)
	if err != nil {
		return err
	}
	m, err := roomwire.Decode(frame)
	var said oneport.Message
	switch {
	case err != nil:
	case m.Type == roomwire.Sequencer && m.Peer == 0:
		s.refusal = &m
	case m.Type == roomwire.Sequencer:
		s.peer = m.Peer
		offer, _ := json.Marshal(oneport.Message{Kind: "offer", Attempt: 1, SDP: ownSide.SDP()}) // it has only strings and numbers
		err = socket.Write(ctx, websocket.MessageText, roomwire.Message{Type: roomwire.Signal, Peer: m.Peer, Data: offer}.Encode())
	case m.Type != roomwire.Signal || m.Peer != s.peer || json.Unmarshal(m.Data, &said) != nil:
	case said.SDP != "":
		s.answer, err = describe.Parse(said.SDP)
	case len(said.Candidates) > 0:
		s.addr, err = addressOf(said.Candidates[0])
	}
	return err
}

func addressOf(candidate string) (netip.AddrPort, error) {
	parsed, err := ice.UnmarshalCandidate(candidate)
	if err != nil {
		return netip.AddrPort{}, err
	}
	addr, err := netip.ParseAddr(parsed.Address())
	return netip.AddrPortFrom(addr, uint16(parsed.Port())), err
}

// examine never fails, since only sequenced matches need the port, and TURN may stand in for it.
func (s *sequencerOffer) examine(ctx context.Context, cfg Config) Finding {
	switch {
	case s.refusal != nil && s.refusal.Code == roomwire.NoSequencer:
		return Finding{Sequencer, Skipped, "the server runs none; if that is not meant, its log says why", ""}
	case s.refusal != nil:
		return Finding{Sequencer, Warning, "refused: " + s.refusal.Reason, "Raise --sequencers, --sequencers-per-address or --sequencer-links."}
	case s.err != nil:
		return Finding{Sequencer, Warning, "none answered: " + cause(s.err), "Check --sequencer-links, and the server's log."}
	}
	began := time.Now()
	err := s.check(ctx, cfg)
	if err == nil {
		return Finding{Sequencer, Passed, fmt.Sprintf("%v answered in %s", s.addr, millis(time.Since(began))), ""}
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		return Finding{Sequencer, Skipped, fmt.Sprintf("%v cannot be tried from here: %s", s.addr, cause(err)), ""}
	}
	return Finding{
		Sequencer, Warning, fmt.Sprintf("%v does not answer, so sequenced matches need TURN", s.addr),
		fmt.Sprintf("Open %d/udp, and check --public-ip and --sequencer-listen.", s.addr.Port()),
	}
}

func (s *sequencerOffer) check(ctx context.Context, cfg Config) error {
	conn, err := net.ListenUDP("udp", nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	request, err := stun.Build(stun.TransactionID, stun.BindingRequest, stun.NewUsername(s.answer.User+":"+ownSide.User),
		stun.NewShortTermIntegrity(s.answer.Password), stun.Fingerprint)
	if err != nil {
		return err
	}
	_, err = (&trial{cfg: cfg}).repeat(ctx, request.Raw, conn, s.addr, conn, func(packet []byte) bool {
		answer := &stun.Message{Raw: packet}
		return answer.Decode() == nil && answer.TransactionID == request.TransactionID
	})
	return err
}
