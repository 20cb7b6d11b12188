package state

import (
	"encoding/binary"
	"math"
	"slices"
)

// CPUs give the same operation NaNs of different bits, so every NaN is encoded
// as one: quiet, positive and with no payload. All other floats keep their bits.
const (
	nan32, infinity32 = 0x7fc0_0000, 0x7f80_0000
	nan64, infinity64 = 0x7ff8 << 48, 0x7ff0 << 48
)

func canonical32(bits uint32) uint32 {
	if bits&^(1<<31) > infinity32 {
		return nan32
	}
	return bits
}

func canonical64(bits uint64) uint64 {
	if bits&^(1<<63) > infinity64 {
		return nan64
	}
	return bits
}

func canonicalBits(k kind, bits uint64) uint64 {
	if k == kindFloat32 {
		return uint64(canonical32(uint32(bits)))
	}
	return canonical64(bits)
}

func floatOf(k kind, bits uint64) float64 {
	if k == kindFloat32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// appendFloats encodes a run of floats.
func (e *encoder) appendFloats(buf []byte, o op, memory []byte) []byte {
	for part := range slices.Chunk(memory, longRun) {
		start := len(buf)
		buf = slices.Grow(buf, len(part))[:start+len(part)]
		encodeFloats(o, buf[start:], part)
		if e.hashing && len(buf) > fullBuffer {
			buf = e.stream(buf, nil)
		}
	}
	return buf
}

func encodeFloats(o op, out, memory []byte) {
	if o == opFloat32 {
		for ; len(memory) >= 4 && len(out) >= 4; memory, out = memory[4:], out[4:] {
			binary.LittleEndian.PutUint32(out, canonical32(binary.NativeEndian.Uint32(memory)))
		}
		return
	}
	for ; len(memory) >= 8 && len(out) >= 8; memory, out = memory[8:], out[8:] {
		binary.LittleEndian.PutUint64(out, canonical64(binary.NativeEndian.Uint64(memory)))
	}
}

func decodeFloats(o op, memory, data []byte) {
	copy(memory, data)
	if littleEndian {
		return
	}
	width := 8
	if o == opFloat32 {
		width = 4
	}
	for float := range slices.Chunk(memory, width) {
		slices.Reverse(float)
	}
}
