package rtc

// revision is that of the messages below. A peer of the first release names none.
// From revision 1 on a peer answers pings, reports its findings and honours Direct.
const revision = 1

// message is what two peers tell each other through the signalling server, as
// JSON. Only the one with the higher number makes offers, so offers never cross;
// the other asks for one. Both ignore kinds and fields that they do not know.
type message struct {
	Kind       kind      `json:"kind"`
	Attempt    uint32    `json:"attempt,omitempty"` // the offer's number
	SDP        string    `json:"sdp,omitempty"`
	Revision   int       `json:"revision,omitempty"` // in an offer or answer
	Browser    bool      `json:"browser,omitempty"`  // in an offer or answer: the sender runs in one
	Direct     bool      `json:"direct,omitempty"`   // in an ask or offer: neither side is to use TURN
	Candidates []string  `json:"candidates,omitempty"`
	Findings   *findings `json:"findings,omitempty"`
}

type kind string

const (
	kindAsk        kind = "ask"
	kindOffer      kind = "offer"
	kindAnswer     kind = "answer"
	kindCandidates kind = "candidates"
	// A relay whose checks outrun its candidate looks like any other address, so
	// the side that knows says so.
	kindRelayed kind = "relayed"
	// The attempt is dragging on, and these are the sender's findings.
	kindFindings kind = "findings"
	// The side that made the offer has given it up, with these findings.
	kindFailed kind = "failed"
)
