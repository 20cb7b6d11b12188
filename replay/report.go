package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport"
)

// Report explains a desync: where two sides last agreed, the turns since, and
// the state that each reached. [instep.Desynced] carries one in its binary form.
type Report struct {
	Header Header
	Tick   instep.Tick // the first whose Step gave different states

	From   instep.Tick
	Agreed []byte // the encoded state with From next to run; nil if it was not kept
	Turns  []Turn // of the ticks From to StatesTick, both included

	StatesTick instep.Tick // the sides' states are those after this tick's Step
	Sides      [2]Side
}

// Side is a group of peers that agree with each other.
type Side struct {
	Peers    []transport.Peer
	Platform Platform // of the peer that State came from
	State    []byte   // encoded
}

// states returns the report's states and their ticks, in the order of the file.
func (r *Report) states() ([3]*[]byte, [3]instep.Tick) {
	return [...]*[]byte{&r.Agreed, &r.Sides[0].State, &r.Sides[1].State},
		[...]instep.Tick{r.From, r.StatesTick + 1, r.StatesTick + 1}
}

// MarshalBinary returns the file that [ReadReport] reads. It shortens the fields
// of a Platform to 256 bytes, and fails if anything else is over its limit.
func (r *Report) MarshalBinary() ([]byte, error) {
	var l logWriter
	if err := r.write(&l); err != nil {
		return nil, fmt.Errorf("replay: cannot write the desync report: %w", err)
	}
	return l.out, nil
}

func (r *Report) write(l *logWriter) error {
	h := r.Header
	if err := errors.Join(h.complete(), checkTick(r.Tick), checkTick(r.From), checkTick(r.StatesTick)); err != nil {
		return err
	}
	summary, err := r.summary()
	if err != nil {
		return err
	}
	l.start(reportFile, h)
	l.block(desyncBlock, r.Tick, 0, summary)
	states, ticks := r.states()
	for i, s := range states {
		if *s == nil {
			continue
		}
		if err := l.state(keyframeBlock, ticks[i], *s); err != nil {
			return err
		}
	}
	l.tick = r.From
	var size turnsSize
	for i := range r.Turns {
		if err := errors.Join(size.add(&r.Turns[i]), l.turn(&r.Turns[i])); err != nil {
			return err
		}
		if l.full() {
			l.seal()
		}
	}
	l.end(Stopped)
	return nil
}

func (r *Report) summary() ([]byte, error) {
	buf := appendBool(appendInt(appendInt(nil, r.From), r.StatesTick), r.Agreed != nil)
	for _, side := range r.Sides {
		if len(side.Peers) > maxReportPeers {
			return nil, tooMany("the number of peers on a side", len(side.Peers), maxReportPeers)
		}
		buf = appendInt(buf, len(side.Peers))
		for _, peer := range side.Peers {
			buf = appendInt(buf, peer)
		}
		for _, text := range side.Platform.fields() {
			buf = appendBytes(buf, (*text)[:min(len(*text), maxPlatformText)])
		}
		buf = appendBool(buf, side.State != nil)
	}
	return buf, nil
}

// turnsSize holds a report's turns to their limits.
type turnsSize struct{ seats, inputs int }

func (s *turnsSize) add(t *Turn) error {
	s.seats += len(t.Seats)
	for _, input := range t.Inputs {
		s.inputs += len(input)
	}
	switch {
	case s.seats > maxReportTurns:
		return tooMany("the number of turns times seats", s.seats, maxReportTurns)
	case s.inputs > maxReportInputs:
		return tooMany("the size of the inputs", s.inputs, maxReportInputs)
	}
	return nil
}

// ReadReport reads a whole desync report. Its errors are those of a [Reader].
func ReadReport(src io.Reader) (*Report, error) {
	var blocks blockReader
	h, err := blocks.open(src, reportFile)
	if err != nil {
		return nil, err
	}
	b, summary, err := blocks.expect(desyncBlock)
	if err != nil {
		return nil, err
	}
	r := &Report{Header: h, Tick: b.tick}
	if err := r.parseSummary(summary); err != nil {
		return nil, damaged(b.offset, err)
	}
	states, ticks := r.states()
	for i, s := range states {
		if *s == nil {
			continue
		}
		b, content, err := blocks.expect(keyframeBlock)
		if err != nil {
			return nil, err
		}
		if b.tick != ticks[i] {
			return nil, damaged(b.offset, errOrder)
		}
		*s = append(*s, content...)
	}
	if err := r.readTurns(&blocks); err != nil {
		return nil, err
	}
	return r, nil
}

// parseSummary leaves each state that the file holds empty, and the others nil.
func (r *Report) parseSummary(data []byte) error {
	c := cursor{data: data}
	presence := func() []byte {
		if c.bool() {
			return []byte{}
		}
		return nil
	}
	r.From, r.StatesTick, r.Agreed = c.tick(), c.tick(), presence()
	for i := range r.Sides {
		side := &r.Sides[i]
		for range c.int("the number of peers on a side", maxReportPeers) {
			side.Peers = append(side.Peers, transport.Peer(c.uvarint("a peer", math.MaxUint32)))
		}
		for _, text := range side.Platform.fields() {
			*text = string(c.bytes("the length of a platform's name", maxPlatformText))
		}
		side.State = presence()
	}
	return c.finish()
}

func (r *Report) readTurns(blocks *blockReader) error {
	turns := newTurnDecoder(r.Header.MaxPlayers)
	var size turnsSize
	for {
		b, err := blocks.next()
		switch {
		case err != nil:
			return err
		case b.kind != turnsBlock && b.kind != endBlock, b.tick != r.From+instep.Tick(len(r.Turns)):
			return damaged(b.offset, errOrder)
		case b.kind == endBlock:
			return blocks.finish()
		}
		records, err := blocks.inflate(b)
		if err != nil {
			return err
		}
		for turns.begin(records, b.ticks); turns.left > 0; {
			if err := errors.Join(turns.next(), size.add(&turns.turn)); err != nil {
				return damaged(b.offset, err)
			}
			r.Turns = append(r.Turns, turns.turn.clone())
		}
	}
}

func (t *Turn) clone() Turn {
	inputs := make([][]byte, len(t.Inputs))
	for i, input := range t.Inputs {
		inputs[i] = bytes.Clone(input)
	}
	return Turn{Seats: slices.Clone(t.Seats), Inputs: inputs, Lag: slices.Clone(t.Lag)}
}
