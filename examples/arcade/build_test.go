//go:build !js

package main

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A program names each function that it links, for its stack traces.
func TestTheGamesLinkOnlyWhatTheyNeed(t *testing.T) {
	if testing.Short() {
		t.Skip("building the games is too slow for -short")
	}
	programs, err := built()
	require.NoError(t, err)
	for _, game := range games {
		links := func(function string) bool {
			return bytes.Contains(programs["/"+game.Name+"/game.wasm"].plain, []byte(function))
		}
		assert.Equal(t, game.Name == "orbit", links("sequencer.(*Sequencer).Update"), "%s and the sequencer", game.Name)
		assert.False(t, links("decimal.Decimal.Atan"), "%s keeps unused methods, as happens when reflect looks one up by a variable", game.Name)
	}
}
