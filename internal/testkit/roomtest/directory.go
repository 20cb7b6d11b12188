package roomtest

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/transport/signal"
)

// Create opens a room with a code, and is in it until the test ends.
func Create(tb testing.TB, d signal.Directory, cfg signal.Config) (signal.Room, *signal.Client) {
	tb.Helper()
	room, err := d.Create(tb.Context())
	require.NoError(tb, err)
	return room, Join(tb, room.URL, cfg)
}

// AwaitList waits until the first page of a directory has just these rooms.
func AwaitList(tb testing.TB, d signal.Directory, want ...signal.Entry) {
	tb.Helper()
	require.EventuallyWithT(tb, func(c *assert.CollectT) {
		page, err := d.List(tb.Context(), signal.Query{})
		assert.NoError(c, err)
		assert.Equal(c, want, page.Rooms)
	}, Patience, 50*time.Millisecond)
}

// Search begins a quick match, and returns a function that waits for its end.
func Search(tb testing.TB, d signal.Directory, search signal.Search) func() (signal.Match, error) {
	var match signal.Match
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(tb.Context(), 2*Patience)
		defer cancel()
		match, err = d.QuickMatch(ctx, search)
	}()
	return func() (signal.Match, error) {
		<-done
		return match, err
	}
}
