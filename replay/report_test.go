package replay_test

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/transport"
)

func sampleReport(t testing.TB, turns int) *replay.Report {
	rec := newRecorder(t, arenaHeader(), 20)
	r := &replay.Report{Header: arenaHeader(), From: 20, Agreed: rec.state().Append(nil)}
	r.Turns = rec.run(turns).turns
	r.StatesTick = rec.sim.Tick() - 1
	r.Tick = r.StatesTick
	r.Sides[0] = replay.Side{
		Peers: []transport.Peer{1, 4_000_000_000}, State: rec.state().Append(nil),
		Platform: replay.Platform{OS: "linux", Arch: "amd64", CPU: "GOAMD64=v1", Go: "go1.26.0", Instep: "v1.0.0"},
	}
	rec.game.Ships[1].X += fixed.Epsilon
	r.Sides[1] = replay.Side{Peers: []transport.Peer{2}, State: rec.state().Append(nil), Platform: replay.Platform{OS: "js", Arch: "wasm"}}
	return r
}

func assertSameReport(t *testing.T, want, got *replay.Report) {
	t.Helper()
	assertSameHeader(t, want.Header, got.Header)
	got.Header = want.Header
	assert.Equal(t, want, got)
}

func TestAReportIsReadAsItWasWritten(t *testing.T) {
	bare := sampleReport(t, 1)
	bare.Agreed, bare.Turns, bare.Sides[0].State = nil, nil, nil
	for name, want := range map[string]*replay.Report{
		"short": sampleReport(t, 30), "several blocks": sampleReport(t, 4100), "nothing kept": bare,
	} {
		t.Run(name, func(t *testing.T) {
			got, err := replay.ReadReport(bytes.NewReader(must(want.MarshalBinary())))
			require.NoError(t, err)
			assertSameReport(t, want, got)
		})
	}
}

func TestThisPlatformNamesTheBuild(t *testing.T) {
	p := replay.ThisPlatform()
	assert.Equal(t, []string{runtime.GOOS, runtime.GOARCH, runtime.Version()}, []string{p.OS, p.Arch, p.Go})
	if p.Arch == "amd64" {
		assert.Regexp(t, `^GOAMD64=v\d$`, p.CPU)
	}
}
