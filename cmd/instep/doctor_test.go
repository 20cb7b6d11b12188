//go:build !js

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/transport/signal"
)

func TestTheDoctorDisturbsNoRoomAndLeavesNothingOpen(t *testing.T) {
	s := startServer(t)
	roomtest.Join(t, s.room("friday"), signal.Config{Capacity: 1})
	got := invoke(t, "", "doctor", s.room("friday"), "--timeout=1m")
	assert.Equal(t, statusOK, got.status, got.stdout)
	assert.Regexp(t, `^ok +signalling .*\nok +STUN .*\nok +TURN over UDP .*\nok +TURN over TCP .*\nskip +relay ports .*\nok +sequencer .*\n$`, got.stdout)
	roomtest.Until(t, "the doctor is gone", func() bool { return s.metric(t, "instep_relays") == 0 && s.metric(t, "instep_clients") == 1 })
}

func TestTheDoctorsStatusTellsAFaultFromWrongUsage(t *testing.T) {
	s := startServer(t, "--relays", "1")
	got := invoke(t, "", "doctor", s.room(""), "--timeout=1m")
	assert.Equal(t, statusFound, got.status)
	assert.Contains(t, got.stdout, "quota of relays is used up")

	for args, want := range map[string]string{
		"ftp://127.0.0.1":                     "is not a URL",
		s.room("") + " --token=t":             "--token needs the URL of its room",
		s.room("") + " --timeout=0s":          "--timeout",
		s.room("") + " --origin=example.test": "--origin needs its scheme",
	} {
		got := invoke(t, "", append([]string{"doctor"}, strings.Fields(args)...)...)
		assert.Equal(t, statusUsage, got.status, args)
		assert.Contains(t, got.stderr, want)
	}
}
