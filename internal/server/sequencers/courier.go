//go:build !js

package sequencers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/instep-netcode/instep/sequencer/report"
)

const (
	maxWaiting  = 10_000 // reports
	maxPosts    = 8      // at once
	postTimeout = 2 * time.Minute
	firstRetry  = time.Second // doubles after each failure
	lastRetry   = 5 * time.Minute
	giveUpTime  = 24 * time.Hour
	closeTime   = 5 * time.Second
)

// courier posts each report until the backend takes it.
type courier struct {
	cfg      Config
	archive  *archive // may be nil
	counters *counters
	client   http.Client
	posting  chan struct{} // holds a token for each post
	closing  chan struct{} // closed when each report is to have one last try
	life     context.Context
	end      context.CancelFunc
	running  sync.WaitGroup
}

// newCourier also takes up the reports that an earlier run has left in the archive.
func newCourier(cfg Config, archive *archive, counters *counters) *courier {
	c := &courier{cfg: cfg, archive: archive, counters: counters, posting: make(chan struct{}, maxPosts), closing: make(chan struct{})}
	// A redirect would turn the post into a GET, whose success would mean nothing.
	c.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.life, c.end = context.WithCancel(context.Background())
	if archive == nil {
		return c
	}
	reports, err := archive.unsent(maxWaiting)
	if err != nil {
		cfg.Logger.Warn("cannot read some reports that are still to be sent", "error", err)
	}
	for _, r := range reports {
		c.add(r)
	}
	return c
}

// add does not wait.
func (c *courier) add(r report.Report) {
	if c.counters.waiting.Add(1) > maxWaiting {
		c.counters.waiting.Add(-1)
		c.giveUp(r, fmt.Errorf("%d others are waiting", maxWaiting))
		return
	}
	c.running.Go(func() {
		defer c.counters.waiting.Add(-1)
		if err := c.deliver(r); err != nil {
			c.giveUp(r, err)
			return
		}
		if c.archive != nil {
			c.archive.markSent(r.ID)
		}
		c.counters.sent.Add(1)
	})
}

func (c *courier) giveUp(r report.Report, why error) {
	c.counters.lost.Add(1)
	c.cfg.Logger.Error("giving up on a report", "id", r.ID, "error", why)
}

func (c *courier) deliver(r report.Report) error {
	began, last := time.Now(), false
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		c.posting <- struct{}{}
		err := c.post(r)
		<-c.posting
		if err == nil {
			return nil
		}
		c.counters.failed.Add(1)
		if last || time.Since(began) > giveUpTime {
			return err
		}
		if pause == firstRetry {
			c.cfg.Logger.Warn("cannot deliver a report yet", "id", r.ID, "error", err)
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-c.closing:
			last = true
		}
	}
}

func (c *courier) post(r report.Report) error {
	var replay io.Reader
	if r.Replay != nil {
		file, err := os.Open(c.archive.path(filepath.Base(r.Replay.File)))
		if err == nil {
			defer file.Close()
			replay = io.LimitReader(file, r.Replay.Bytes)
		} else {
			r.Replay, r.ReplayError = nil, err.Error()
		}
	}
	ctx, cancel := context.WithTimeout(c.life, postTimeout)
	defer cancel()
	request, err := c.request(ctx, r, replay)
	if err != nil {
		return err
	}
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		start, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return fmt.Errorf("the backend answered %d: %q", response.StatusCode, bytes.TrimSpace(start))
	}
	return nil
}

// request makes a form of known length, which every web framework reads, without holding
// the replay in memory.
func (c *courier) request(ctx context.Context, r report.Report, replay io.Reader) (*http.Request, error) {
	text, _ := json.Marshal(r) // its time is a recent one
	var frame bytes.Buffer     // which cannot fail
	form := multipart.NewWriter(&frame)
	_ = form.WriteField("signature", report.Sign(c.cfg.ReportSecret, text))
	_ = form.WriteField("report", string(text))
	var size int64
	if replay == nil {
		replay = http.NoBody
	} else {
		_, _ = form.CreateFormFile("replay", r.Replay.File)
		size = r.Replay.Bytes
	}
	head := frame.Len()
	_ = form.Close()
	body := io.MultiReader(bytes.NewReader(frame.Bytes()[:head]), replay, bytes.NewReader(frame.Bytes()[head:]))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.cfg.ReportURL, body)
	if err != nil {
		return nil, err
	}
	request.ContentLength = int64(frame.Len()) + size
	request.Header.Set("Content-Type", form.FormDataContentType())
	return request, nil
}

// close gives each report that waits one more try.
func (c *courier) close() {
	close(c.closing)
	defer time.AfterFunc(closeTime, c.end).Stop()
	c.running.Wait()
	c.end()
}
