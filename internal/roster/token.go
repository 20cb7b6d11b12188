package roster

import "crypto/sha256"

// Secret is what a peer shows to its sponsor to win its seats back.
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
