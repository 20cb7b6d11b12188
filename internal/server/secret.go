//go:build !js

package server

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/instep-netcode/instep/internal/server/roomtoken"
)

const maxSecret = 1024

// NewSecret returns a random secret, as text.
func NewSecret() []byte { return []byte(rand.Text() + rand.Text()) }

// CheckSecret returns an error if secret is short enough to guess, or absurdly long.
func CheckSecret(secret []byte) error {
	if len(secret) < roomtoken.MinSecret || len(secret) > maxSecret {
		return fmt.Errorf("a secret must have %d to %d bytes; \"openssl rand -hex 32\" makes one", roomtoken.MinSecret, maxSecret)
	}
	return nil
}

// KeepSecret returns the secret in a file, which it creates if there is none.
func KeepSecret(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createSecret(path); err == nil {
			file, err = os.Open(path)
		}
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 2*maxSecret))
	if err != nil {
		return nil, err
	}
	secret := bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err := CheckSecret(secret); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return secret, nil
}

// createSecret writes the whole file or none, and never replaces one that
// another server has just made.
func createSecret(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".secret")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(append(NewSecret(), '\n'))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(draft.Name(), path) // the file system has no links
}

// relaySecret keeps the relay's key apart from the one that signs tickets.
func relaySecret(secret []byte) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("relay"))
	return mac.Sum(nil)
}
