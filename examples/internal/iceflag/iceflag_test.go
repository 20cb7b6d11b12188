package iceflag_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/examples/internal/iceflag"
	"github.com/instep-netcode/instep/transport/signal"
)

func TestServersKeepTheirCredentials(t *testing.T) {
	var servers []signal.ICEServer
	flags := flag.NewFlagSet("game", flag.ContinueOnError)
	iceflag.Var(flags, &servers)
	require.NoError(t, flags.Parse([]string{"-ice", "stun:localhost:3478", "-ice", "turn:1700:ann:p@ss@localhost:3478?transport=tcp"}))
	assert.Equal(t, []signal.ICEServer{
		{URLs: []string{"stun:localhost:3478"}},
		{URLs: []string{"turn:localhost:3478?transport=tcp"}, Username: "1700:ann", Credential: "p@ss"},
	}, servers)
}
