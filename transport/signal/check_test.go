//go:build !js

package signal_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport/signal"
)

func TestCheckGivesUpOnAServerThatOwesAPong(t *testing.T) {
	c := roomtest.Join(t, impostor(t, `{"type":"welcome","peer":7,"idleMillis":3600000,"pongs":true}`), signal.Config{})
	c.CheckConnection()
	roomtest.Expect(t, c, signal.Offline, 0)
	roomtest.Expect(t, c, signal.Online, 0)
}

func TestCheckKeepsAServerOfTheFirstRelease(t *testing.T) {
	testenv.Slow(t)
	c := roomtest.Join(t, impostor(t, `{"type":"welcome","peer":7,"idleMillis":3600000}`), signal.Config{})
	c.CheckConnection()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := c.Receive(ctx)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.False(t, c.NetworkChanged())
}
