package broadcast

import (
	"encoding/binary"
	"fmt"
)

// The framing of a replay, which docs/replay-format.md fixes for every format.
const (
	replayMagic  = "\x89InstepR"
	preambleSize = 14
	headSize     = 6
	sumSize      = 4

	keyframeBlock = 'K'
	resyncBlock   = 'R'
	endBlock      = 'E'
)

// maxChapter is the most bytes from one state to the next, on either side.
const maxChapter = 64 << 20

var errNoReplay = fmt.Errorf("%w: a Publisher takes one replay, as Match.Record writes it", ErrDamaged)

// block is one of a replay's, whole and unopened.
type block struct {
	kind  byte
	tick  int64 // next to run where it begins
	reach int64 // next to run where it ends
	bytes []byte
}

// cutter finds the blocks in a replay that arrives in parts of any size.
type cutter struct {
	header []byte // the preamble and the first block, once they are whole
	rest   []byte // the start of a block
}

// cut passes on the blocks after the header that data completes. Their bytes are
// valid only during the call.
func (c *cutter) cut(data []byte, take func(block) error) error {
	c.rest = append(c.rest, data...)
	for {
		size, err := c.cutOne(c.rest, take)
		if size == 0 || err != nil {
			return err
		}
		c.rest = c.rest[size:]
	}
}

// cutOne returns how many bytes it has used, which is 0 if it needs more.
func (c *cutter) cutOne(data []byte, take func(block) error) (int, error) {
	if c.header != nil {
		b, err := firstBlock(data)
		if err == nil && b.bytes != nil {
			err = take(b)
		}
		return len(b.bytes), err
	}
	if len(data) < preambleSize {
		return 0, nil
	}
	if string(data[:len(replayMagic)]) != replayMagic {
		return 0, errNoReplay
	}
	b, err := firstBlock(data[preambleSize:])
	if b.bytes == nil {
		return 0, err
	}
	c.header = append(c.header, data[:preambleSize+len(b.bytes)]...)
	return len(c.header), nil
}

// firstBlock returns a block with no bytes if data ends within it.
func firstBlock(data []byte) (block, error) {
	if len(data) < headSize {
		return block{}, nil
	}
	length := binary.LittleEndian.Uint32(data[1:])
	switch {
	case data[5] != ^(data[0] ^ data[1] ^ data[2] ^ data[3] ^ data[4]):
		return block{}, errNoReplay
	case length > maxChapter:
		return block{}, errLongChapter
	case len(data) < headSize+int(length)+sumSize:
		return block{}, nil
	}
	body := data[headSize : headSize+length]
	tick, width := binary.Uvarint(body)
	if width <= 0 {
		return block{}, errNoReplay
	}
	ticks, _ := binary.Uvarint(body[width:])
	return block{kind: data[0], tick: int64(tick), reach: int64(tick + ticks), bytes: data[:headSize+len(body)+sumSize]}, nil
}
