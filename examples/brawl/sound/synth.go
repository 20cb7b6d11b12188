package sound

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/instep-netcode/instep/examples/brawl/rules"
)

const sampleRate = 44100

// note is a tone or a hiss that glides from one pitch to another as it dies away.
type note struct {
	start, length float64 // in seconds
	from, to      float64 // in hertz
	volume        float64
	noise         bool
}

func beep(start, length, pitch float64) note {
	return note{start: start, length: length, from: pitch, to: pitch, volume: 0.2}
}

func tone(length, from, to, volume float64) note {
	return note{length: length, from: from, to: to, volume: volume}
}

func hiss(length, from, to, volume float64) note {
	return note{length: length, from: from, to: to, volume: volume, noise: true}
}

var scores = [rules.CueKinds][]note{
	rules.Counted:  {beep(0, 0.18, 440)},
	rules.Began:    {beep(0, 0.5, 880), beep(0, 0.5, 659)},
	rules.Flooded:  {beep(0, 0.3, 311), beep(0.25, 0.3, 233), beep(0.5, 0.3, 311), beep(0.75, 0.6, 233)},
	rules.Scored:   {beep(0, 0.2, 523), beep(0.11, 0.2, 659), beep(0.22, 0.2, 784), beep(0.33, 0.6, 1047)},
	rules.Jumped:   {tone(0.12, 260, 620, 0.1)},
	rules.Landed:   {tone(0.07, 120, 60, 0.15)},
	rules.Dashed:   {hiss(0.18, 1500, 6000, 0.2)},
	rules.Swung:    {hiss(0.09, 5000, 1200, 0.15)},
	rules.Stomped:  {tone(0.25, 130, 35, 0.4), hiss(0.2, 900, 200, 0.3)},
	rules.Hit:      {tone(0.12, 260, 70, 0.35), hiss(0.07, 5000, 1500, 0.3)},
	rules.Smashed:  {tone(0.3, 220, 40, 0.45), hiss(0.22, 8000, 600, 0.4)},
	rules.Sank:     {hiss(0.8, 7000, 500, 0.45), tone(0.6, 700, 90, 0.2)},
	rules.Lifted:   {tone(0.08, 330, 500, 0.15)},
	rules.Knocked:  {tone(0.06, 210, 150, 0.2)},
	rules.Broke:    {hiss(0.2, 3000, 900, 0.4), tone(0.08, 320, 180, 0.2)},
	rules.Plopped:  {tone(0.12, 180, 560, 0.15)},
	rules.Exploded: {hiss(0.9, 2500, 60, 0.55), tone(0.6, 100, 28, 0.4)},
}

// synthesize returns notes as one channel of little-endian float32 samples.
func synthesize(notes []note) []byte {
	var samples []float32
	for _, n := range notes {
		first, count := int(n.start*sampleRate), int(n.length*sampleRate)
		samples = append(samples, make([]float32, max(first+count-len(samples), 0))...)
		var phase, wave float64
		for i := range count {
			share := float64(i) / float64(count)
			step := n.from * math.Pow(n.to/n.from, share) / sampleRate
			phase += step
			if n.noise {
				wave += (2*rand.Float64() - 1 - wave) * min(2*math.Pi*step, 1) // a low-pass filter
			} else {
				wave = math.Tanh(2 * math.Sin(2*math.Pi*phase))
			}
			envelope := min(float64(i)/100, 1) * (1 - share) * (1 - share)
			samples[first+i] += float32(wave * envelope * n.volume)
		}
	}
	data, _ := binary.Append(nil, binary.LittleEndian, samples) // a []float32 always encodes
	return data
}
