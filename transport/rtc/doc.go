// Package rtc connects the peers of a room over WebRTC: each directly to every
// other, or in a star to its host alone. It runs on pion in a native program and on
// RTCPeerConnection in a browser, and the two play together.
//
// [Join] needs the URL of a room on a signalling server (see package signal).
// The server only introduces the peers: their packets do not pass through it,
// and a match goes on while it is down. A link that breaks is made again for as
// long as both peers are in the room, and [Conn.Links] shows how each one stands.
//
// The zero [Config] contacts no host but the signalling server, the STUN and TURN
// servers which that one offers, and the other peers.
package rtc
