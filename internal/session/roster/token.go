package roster

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/instep-netcode/instep/internal/link/wire"
	"github.com/instep-netcode/instep/transport"
)

// Secret is what a peer shows to its feeder to win its seats back.
type Secret [16]byte

// Badge is what everyone may know of a Secret.
type Badge [16]byte

// SecretOf returns the secret for a Match.Token.
func SecretOf(token string) Secret {
	sum := sha256.Sum256([]byte("instep token " + token))
	return Secret(sum[:16])
}

// Badge returns the secret's public name.
func (s Secret) Badge() Badge {
	sum := sha256.Sum256(s[:])
	return Badge(sum[:16])
}

// Pass is known to all who hold or have held a seat in a match, and to nobody
// else. It keeps a spectator from posing as the larger side of a split.
type Pass uint64

// Pass returns the pass of a match that the secret's owner starts.
func (s Secret) Pass(match wire.Nonce) Pass { return Pass(digest(s[:], uint64(match))) }

// Proof returns what shows that a peer knows the pass, and is of no use to another.
func (p Pass) Proof(peer transport.Peer) uint64 {
	return digest(binary.LittleEndian.AppendUint64(nil, uint64(p)), uint64(peer))
}

// GameOf returns a name for the match with a seed, from which the seed cannot be worked out.
func GameOf(seed uint64) uint32 { return max(uint32(digest([]byte("instep game"), seed)), 1) }

func digest(key []byte, n uint64) uint64 {
	sum := sha256.Sum256(binary.LittleEndian.AppendUint64(slices.Clip(key), n))
	return binary.LittleEndian.Uint64(sum[:])
}
