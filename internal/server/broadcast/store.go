//go:build !js

package broadcast

import (
	"context"
	"errors"
)

// Store is all that the nodes share: values that are changed by compare-and-set,
// and forgotten once they have not been written for Limits.Keep. Keys are made of
// letters, digits, '.', '-' and '_'. Nobody changes the bytes of a value.
type Store interface {
	// Get returns a key's value and its revision, which is 0 if there is none.
	Get(ctx context.Context, key string) (value []byte, revision uint64, err error)
	// Put sets a key that is still at a revision, and otherwise returns ErrConflict.
	Put(ctx context.Context, key string, value []byte, revision uint64) error
}

// The failures of a Store that a Server tells apart.
var (
	ErrConflict = errors.New("the key has changed")
	ErrFull     = errors.New("the store is full")
)
