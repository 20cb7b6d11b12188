//go:build !js

package sequencers

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/sequencer"
	"github.com/instep-netcode/instep/sequencer/report"
)

var secret = []byte(strings.Repeat("s", 32))

// backend answers with a status that the test sets, and keeps what it has taken.
type backend struct {
	url    string
	status atomic.Int32
	taken  chan report.Report
	replay atomic.Value
}

func newBackend(t *testing.T, status int32) *backend {
	b := &backend{taken: make(chan report.Report, 8)}
	b.status.Store(status)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got, replay, err := report.Read(r, secret)
		assert.NoError(t, err)
		status := int(b.status.Load())
		if status == http.StatusOK {
			b.replay.Store(string(replay))
			b.taken <- got
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(web.Close)
	b.url = web.URL
	return b
}

func start(t *testing.T, cfg Config) *Service {
	s, err := Start(cfg)
	require.NoError(t, err)
	return s
}

// play stands in for a sequencer that records a match, and stops recording at an error.
func play(s *Service, replay string) {
	scribe := newScribe(s, "../friday", register{}, s.cfg.Logger)
	scribe.events = slices.Values([]instep.Event(nil))
	result := sequencer.Result{Match: sequencer.Match{ID: 7, TickRate: 60}, Outcome: sequencer.Finished}
	if w := scribe.begin(result.Match); w != nil {
		_, result.RecordErr = w.Write([]byte(replay))
	}
	scribe.end(result)
}

func TestAReportIsSentAgainUntilItIsTaken(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	b := newBackend(t, http.StatusFound)
	s := start(t, Config{ReportURL: b.url, ReportSecret: secret})
	defer s.Close()
	play(s, "")
	roomtest.Until(t, "a try has failed", func() bool { return s.Stats().ReportsFailed > 0 })
	b.status.Store(http.StatusOK)
	got := <-b.taken
	assert.Equal(t, "../friday", got.Room)
	assert.Nil(t, got.Replay)
	assert.Empty(t, got.ReplayError)
}

func TestAReportThatWasNotTakenOutlivesARestart(t *testing.T) {
	t.Parallel()
	b := newBackend(t, http.StatusServiceUnavailable)
	cfg := Config{Replays: filepath.Join(t.TempDir(), "new"), ReportURL: b.url, ReportSecret: secret}
	s := start(t, cfg)
	play(s, "the replay")
	s.Close()
	require.NoError(t, os.WriteFile(filepath.Join(cfg.Replays, "0.unsent"), []byte("{cut sh"), 0o600))

	b.status.Store(http.StatusOK)
	s = start(t, cfg)
	got := <-b.taken
	assert.Equal(t, "the replay", b.replay.Load())
	s.Close()
	assert.FileExists(t, filepath.Join(cfg.Replays, got.ID+".json"))

	start(t, cfg).Close()
	assert.Empty(t, b.taken, "it is not sent a second time")
}

func TestAFullFolderCostsTheReplayButNotTheReportAndNothingIsDeleted(t *testing.T) {
	t.Parallel()
	b, dir := newBackend(t, http.StatusOK), t.TempDir()
	old := filepath.Join(dir, "old.replay")
	require.NoError(t, os.WriteFile(old, make([]byte, 1<<20), 0o600))
	s := start(t, Config{Replays: dir, ReportURL: b.url, ReportSecret: secret, Limits: Limits{ReplaysBytes: 2 << 20}})
	defer s.Close()
	large := strings.Repeat("x", 1<<20)
	play(s, large)
	got := <-b.taken
	assert.Nil(t, got.Replay)
	assert.Contains(t, got.ReplayError, "limit of 2 MiB")
	assert.EqualValues(t, 1, s.Stats().ReplaysLost)

	require.NoError(t, os.Remove(old))
	require.NoError(t, s.archive.measure())
	play(s, large)
	assert.EqualValues(t, len(large), (<-b.taken).Replay.Bytes)
}

func TestSequencersAreCountedForTheNodeAndForEachAddress(t *testing.T) {
	s := start(t, Config{Limits: Limits{Matches: 2, MatchesPerAddress: 1}})
	defer s.Close()
	home, work, cafe := netip.MustParsePrefix("192.0.2.1/32"), netip.MustParsePrefix("192.0.2.2/32"), netip.MustParsePrefix("192.0.2.3/32")
	first, err := s.Admit(home)
	require.NoError(t, err)
	_, err = s.Admit(home)
	require.ErrorContains(t, err, "one address may start 1")
	second, err := s.Admit(work)
	require.NoError(t, err)
	defer second()
	_, err = s.Admit(cafe)
	require.ErrorContains(t, err, "limit of 2")
	first()
	third, err := s.Admit(home)
	require.NoError(t, err)
	third()
}
