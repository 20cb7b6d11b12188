package transport

// serverPeers tells a Splitter which peers are sequencers of the server, whose
// packets have no channel's number.
type serverPeers struct {
	finder SequencerFinder // nil if the Conn is none
	asker  *channel        // nil until one asks

	// The former sequencer's last packets may still come once the latest is named.
	latest, former Peer
}

func (s *serverPeers) has(peer Peer) bool {
	if s.asker == nil || peer == 0 {
		return false
	}
	if named, _ := s.finder.Sequencer(); named != 0 && named != s.latest {
		s.latest, s.former = named, s.latest
	}
	return peer == s.latest || peer == s.former
}
