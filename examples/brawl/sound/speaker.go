// Package sound makes the game's sounds from a few numbers each, and plays them on its cues.
//
// It uses Oto, the library under Ebitengine's audio package, because that package ends
// the game on a machine that has no audio device.
package sound

import (
	"bytes"
	"log"
	"maps"
	"time"

	"github.com/ebitengine/oto/v3"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/brawl/rules"
)

const (
	maxVoices = 12
	// buffer holds 2,048 samples. A page that is not served over HTTPS can only have a power of two.
	buffer = 2048*time.Second/sampleRate + 1
)

// Speaker plays cues. Without a device it is silent.
type Speaker struct {
	device *oto.Context
	ready  chan struct{}
	clips  [rules.CueKinds][]byte
	voices map[instep.Effect[rules.Cue]]*oto.Player
}

// Open starts to open the audio device, and does not wait for it. Call it only once.
func Open() *Speaker {
	s := &Speaker{voices: map[instep.Effect[rules.Cue]]*oto.Player{}, ready: make(chan struct{})}
	go func() {
		if err := s.open(); err != nil {
			log.Printf("playing without sound: %v", err)
			return
		}
		close(s.ready)
	}()
	return s
}

func (s *Speaker) open() error {
	device, opened, err := oto.NewContext(&oto.NewContextOptions{
		SampleRate: sampleRate, ChannelCount: 1, Format: oto.FormatFloat32LE, BufferSize: buffer,
	})
	if err != nil {
		return err
	}
	for kind, notes := range scores {
		s.clips[kind] = synthesize(notes)
	}
	<-opened // in a browser, not before the first key or click
	s.device = device
	return device.Err()
}

// Play starts the sound of a cue that has fired, and stops that of one that a rollback has cancelled.
func (s *Speaker) Play(cue instep.Effect[rules.Cue]) {
	select {
	case <-s.ready:
	default:
		return
	}
	maps.DeleteFunc(s.voices, func(_ instep.Effect[rules.Cue], voice *oto.Player) bool { return !voice.IsPlaying() })
	key := instep.Effect[rules.Cue]{Tick: cue.Tick, Value: cue.Value}
	switch voice := s.voices[key]; {
	case cue.Status == instep.Cancelled && voice != nil:
		voice.Pause()
	case cue.Status == instep.Fired && len(s.voices) < maxVoices:
		s.voices[key] = s.device.NewPlayer(bytes.NewReader(s.clips[cue.Value.Kind]))
		s.voices[key].Play()
	}
}
