package replay_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/fixed"
	"github.com/instep-netcode/instep/replay"
	"github.com/instep-netcode/instep/state"
)

// This file makes and takes apart files from docs/replay-format.md alone.

func preamble(fileType byte, format uint16) []byte {
	p := binary.LittleEndian.AppendUint16(append([]byte("\x89Instep"), fileType), format)
	return binary.LittleEndian.AppendUint32(p, crc32.ChecksumIEEE(p))
}

func numbers(ns ...uint64) (buf []byte) {
	for _, n := range ns {
		buf = binary.AppendUvarint(buf, n)
	}
	return buf
}

func head(kind byte, length int) []byte {
	h := binary.LittleEndian.AppendUint32([]byte{kind}, uint32(length))
	return append(h, 0xff^h[0]^h[1]^h[2]^h[3]^h[4])
}

// rawBlock is a block's kind, followed by its body.
type rawBlock []byte

func plain(kind byte, tick, ticks uint64, content ...byte) rawBlock {
	return slices.Concat([]byte{kind}, numbers(tick, ticks, 0), content)
}

func deflated(kind byte, tick, size uint64, content []byte) rawBlock {
	body := bytes.NewBuffer(append([]byte{kind}, numbers(tick, 0, size)...))
	w := must(flate.NewWriter(body, flate.BestSpeed))
	must(w.Write(content))
	must(0, w.Close())
	return body.Bytes()
}

func assemble(fileType byte, blocks ...rawBlock) []byte {
	file, salt := preamble(fileType, 1), uint32(0)
	for i, b := range blocks {
		summed := append(head(b[0], len(b)-1), b[1:]...)
		sum := crc32.Update(salt, crc32.IEEETable, summed)
		file = binary.LittleEndian.AppendUint32(append(file, summed...), sum)
		if i == 0 {
			salt = sum
		}
	}
	return file
}

// takeApart ignores checksums, so that the fuzzer gets past them.
func takeApart(file []byte) (blocks []rawBlock) {
	for rest := file[min(14, len(file)):]; len(rest) >= 10; {
		length := int(min(binary.LittleEndian.Uint32(rest[1:]), uint32(len(rest)-10)))
		blocks = append(blocks, append(rawBlock{rest[0]}, rest[6:6+length]...))
		rest = rest[10+length:]
	}
	return blocks
}

// tinyHeader is for a game whose state is a uint8 and whose input is a [3]uint8.
func tinyHeader(rate, players, seats uint64) rawBlock {
	stateSchema, inputSchema := must(must(state.For[uint8]()).Schema().MarshalBinary()), must(must(state.For[[3]uint8]()).Schema().MarshalBinary())
	return plain('H', 0, 0, slices.Concat(
		[]byte("\x01v\x01m"), numbers(rate, players, seats), []byte{9, 0, 0, 0, 0, 0, 0, 0}, numbers(0),
		numbers(uint64(len(stateSchema))), stateSchema, numbers(uint64(len(inputSchema))), inputSchema,
		[]byte("\x01\x01k\x02vv"),
	)...)
}

func TestAFileBuiltFromTheSpecificationIsRead(t *testing.T) {
	entries, info, err := readAll(assemble('R',
		tinyHeader(60, 1, 2),
		deflated('K', 5, 1, []byte{42}),
		plain('T', 5, 4,
			0, 1, 1, 2, 3, 10, 20, 30, // tick 5: seat 1 is playing, with an input of three bytes
			2*3+2, 0b101, 11, 31, // two ticks later: its first and third byte change
			0, 2, 1, 3, // and its lag falls by 2
			1*3+0, 0, 7, 0, 0, 0, 0, 0, 0, 0), // a tick later: the hash is 7
		plain('N', 9, 0, 0, 9, 2, 2),
		plain('E', 9, 0, 2),
	))
	require.NoError(t, err)
	turn := func(lag []fixed.Num, input ...byte) replay.Turn {
		return replay.Turn{Seats: []instep.Seat{instep.Empty, instep.Playing}, Inputs: [][]byte{nil, input}, Lag: lag}
	}
	assert.Equal(t, []replay.Entry{
		{Kind: replay.KeyframeEntry, Tick: 5, State: []byte{42}},
		{Tick: 5, Turn: turn(nil, 10, 20, 30)},
		{Tick: 6, Turn: turn(nil, 10, 20, 30)},
		{Tick: 7, Turn: turn([]fixed.Num{0, -2}, 11, 20, 31)},
		{Tick: 8, Turn: turn([]fixed.Num{0, -2}, 11, 20, 31), Hash: 7, Hashed: true},
		{Kind: replay.NoteEntry, Tick: 9, Event: instep.Left{Tick: 9, Player: 1, Reason: instep.Kicked}},
	}, entries)
	assert.Equal(t, replay.Header{
		Format: 1, Version: "v", Mode: "m", TickRate: 60, Players: 1, MaxPlayers: 2, Seed: 9,
		State: info.State, Input: info.Input, Meta: map[string]string{"k": "vv"},
	}, info.Header)
	assert.Equal(t, replay.Finished, info.Ending)
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestWhatBreaksALimitOrARuleIsRefusedBeforeItCostsMemory(t *testing.T) {
	h, key := tinyHeader(60, 1, 2), plain('K', 0, 0, 1)
	turns := func(records ...byte) []byte { return assemble('R', h, key, plain('T', 0, 2, records...)) }
	for says, file := range map[string][]byte{
		"tick rate is 1001":          assemble('R', tinyHeader(1001, 1, 2)),
		"tick rate is 0":             assemble('R', tinyHeader(0, 1, 2)),
		"seats is 1000000":           assemble('R', tinyHeader(60, 1, 1e6)),
		"3 players do not fit":       assemble('R', tinyHeader(60, 3, 2)),
		"holds more than it should":  assemble('R', append(slices.Clone(h), 0)),
		"length is 1073741824":       append(assemble('R', h), head('K', 1<<30)...),
		"stops after":                append(assemble('R', h), head('K', 200<<20)...),
		"inflated size is 300000000": assemble('R', h, deflated('K', 0, 3e8, nil)),
		"does not inflate":           assemble('R', h, deflated('K', 0, 2e8, []byte{1})),
		"to the size that it gives":  assemble('R', h, deflated('K', 0, 10, make([]byte, 8<<20))),
		"a tick is":                  assemble('R', h, plain('K', 1<<62, 0, 1)),
		"number of ticks is 2001":    assemble('R', h, key, plain('T', 0, 2001)),
		"wrong number of ticks":      assemble('R', h, key, plain('T', 0, 0)),
		"out of place":               assemble('R', h, plain('T', 0, 1)),
		"end mark is of an unknown":  assemble('R', h, key, plain('E', 0, 0, 4)),
		"a note's seat is 3":         assemble('R', h, key, plain('N', 0, 0, 0, 0, 3, 0)),
		"beyond its block's last":    turns(2 * 3),
		"an input that has no bytes": turns(1, 0),
		"a record's type is 3":       turns(0, 3),
		"a seat is 2":                turns(0, 1, 2, 0),
		"status is 4":                turns(0, 1, 0, 4),
		"input's length is 65537":    turns(numbers(0, 1, 0, 1, 65537)...),
		"beyond the end of an input": turns(0, 1, 0, 1, 3, 0, 0, 0, 1, 0b1000, 5),
		"ends too soon":              turns(0, 0, 1, 2, 3),
	} {
		var err error
		allocated := allocatedBy(func() { _, _, err = readAll(file) })
		assert.ErrorContains(t, err, says)
		assert.Less(t, allocated, uint64(1<<20), says)
	}
}

func TestAReportCannotExpandToUnboundedTurns(t *testing.T) {
	blocks := []rawBlock{tinyHeader(60, 1, 256), plain('D', 0, 0, make([]byte, 3+2*7)...)}
	for i := range uint64(100) {
		blocks = append(blocks, plain('T', i*2000, 2000))
	}
	_, err := replay.ReadReport(bytes.NewReader(assemble('D', blocks...)))
	assert.ErrorContains(t, err, "turns times seats is 1048832, over the limit of 1048576")
}

// The files in testdata were written by the first release. They are never
// written again: a change that breaks them breaks users' files.

func TestAFormat1ReplayStillOpens(t *testing.T) {
	file := must(os.ReadFile("testdata/format1.replay"))
	rec, _ := eventful(t)
	entries, info, err := readAll(file)
	require.NoError(t, err)
	assertSameHeader(t, arenaHeader(), info.Header)
	assert.Equal(t, replay.Info{
		Header: info.Header, Next: 125, Ticks: 120, Keyframes: 3, Resyncs: 1, Bytes: int64(len(file)), Ending: replay.Finished,
	}, info)
	for i, e := range ofKind(entries, replay.TurnEntry) {
		require.Equal(t, rec.turns[i], e.Turn)
	}
	assert.Len(t, ofKind(entries, replay.NoteEntry), 4)

	game := newArena()
	_, err = replay.Verify(game, bytes.NewReader(file))
	require.NoError(t, err)
	assert.Equal(t, rec.game, game)
}

func TestAFormat1ReportStillOpens(t *testing.T) {
	got, err := replay.ReadReport(bytes.NewReader(must(os.ReadFile("testdata/format1.desync"))))
	require.NoError(t, err)
	assertSameReport(t, sampleReport(t, 30), got)
}

func FuzzReplay(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/format1.replay")))
	f.Add(newRecorder(f, arenaHeader(), 20).run(7).jump(3).run(2).close(f))
	f.Fuzz(func(t *testing.T, raw []byte) {
		for _, file := range [][]byte{raw, assemble('R', takeApart(raw)...)} {
			var repaired bytes.Buffer
			info, _, err := replay.Repair(&repaired, bytes.NewReader(file))
			if err != nil {
				continue
			}
			r := must(replay.NewReader(&repaired))
			for err == nil {
				_, err = r.Next()
			}
			require.ErrorIs(t, err, io.EOF)
			require.Equal(t, info.Ticks, r.Info().Ticks)
			if info.MaxPlayers <= len(arena{}.Ships) {
				exercise(file)
			}
		}
	})
}

// exercise may meet any error, but must neither panic nor hang.
func exercise(file []byte) {
	_, _ = replay.Verify(newArena(), bytes.NewReader(file))
	p, err := replay.Play(newArena(), bytes.NewReader(file), replay.Config{OnDesync: instep.RepairOnDesync})
	if err != nil {
		return
	}
	_ = p.SetSpeed(1e6)
	for i, tick := range []instep.Tick{p.Info().Next, 104, 0, 107} {
		_ = p.Update(time.Unix(int64(i), 0))
		_ = p.Seek(tick)
	}
}

func FuzzReport(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/format1.desync")))
	f.Add(must(sampleReport(f, 2).MarshalBinary()))
	f.Fuzz(func(t *testing.T, raw []byte) {
		report, err := replay.ReadReport(bytes.NewReader(assemble('D', takeApart(raw)...)))
		if err != nil {
			return
		}
		file, err := report.MarshalBinary()
		require.NoError(t, err)
		again, err := replay.ReadReport(bytes.NewReader(file))
		require.NoError(t, err)
		assertSameReport(t, report, again)
	})
}
