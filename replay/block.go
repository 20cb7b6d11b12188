package replay

import (
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/instep-netcode/instep"
)

// latestFormat is the highest version of the file format that this package knows.
const latestFormat = 2

// A file opens with the magic, its type, the format and a checksum of those.
const (
	magic        = "\x89Instep"
	preambleSize = len(magic) + 1 + 2 + 4
)

// fileType is the byte after the magic.
type fileType byte

const (
	replayFile fileType = 'R'
	reportFile fileType = 'D'
	savedFile  fileType = 'S'
)

// blockKind is the first byte of a block.
type blockKind byte

const (
	headerBlock   blockKind = 'H'
	keyframeBlock blockKind = 'K'
	resyncBlock   blockKind = 'R'
	turnsBlock    blockKind = 'T'
	noteBlock     blockKind = 'N'
	endBlock      blockKind = 'E'
	desyncBlock   blockKind = 'D'
	seatsBlock    blockKind = 'S'
)

func (k blockKind) holdsState() bool { return k == keyframeBlock || k == resyncBlock }

// limit returns the most bytes of content in a block, or 0 for an unknown kind.
func (k blockKind) limit() int {
	switch k {
	case headerBlock:
		return maxHeaderSize
	case keyframeBlock, resyncBlock:
		return maxStateSize
	case turnsBlock:
		return maxTurnsSize
	case noteBlock, endBlock, desyncBlock, seatsBlock:
		return maxSmallSize
	}
	return 0
}

const (
	headSize   = 6 // kind, length of the body, parity
	sumSize    = 4
	prefixSize = 3 * binary.MaxVarintLen64 // at most: tick, ticks, inflated size
)

// parity guards a block's head, so that a damaged length is told from a file
// that was cut short.
func parity(head []byte) byte { return ^(head[0] ^ head[1] ^ head[2] ^ head[3] ^ head[4]) }

// blockWriter appends the blocks of one file to a buffer.
type blockWriter struct {
	out    []byte
	packer packer
	salt   uint32 // the header's checksum, which ties each later block to this file
}

// open writes the preamble and the header.
func (w *blockWriter) open(t fileType, h Header) {
	w.out = binary.LittleEndian.AppendUint16(append(append(w.out, magic...), byte(t)), uint16(h.Format))
	w.out = binary.LittleEndian.AppendUint32(w.out, crc32.ChecksumIEEE(w.out))
	w.block(headerBlock, 0, 0, h.append(nil))
	w.salt = binary.LittleEndian.Uint32(w.out[len(w.out)-sumSize:])
}

// block writes content that is within its kind's limit.
func (w *blockWriter) block(kind blockKind, tick instep.Tick, ticks int, content []byte) {
	w.packer.start(content)
	w.packed(kind, tick, ticks)
}

// packed writes the content that the packer was started on, and returns the block's size.
func (w *blockWriter) packed(kind blockKind, tick instep.Tick, ticks int) int {
	data, inflated := w.packer.finish()
	start := len(w.out)
	w.out = append(w.out, byte(kind), 0, 0, 0, 0, 0)
	w.out = append(appendInt(appendInt(appendInt(w.out, tick), ticks), inflated), data...)
	summed := w.out[start:]
	binary.LittleEndian.PutUint32(summed[1:], uint32(len(summed)-headSize))
	summed[headSize-1] = parity(summed)
	w.out = binary.LittleEndian.AppendUint32(w.out, crc32.Update(w.salt, crc32.IEEETable, summed))
	return len(w.out) - start
}

// drain hands the buffer to dst in one Write. It flushes a dst that buffers,
// which would otherwise lose more than a block when the process is killed.
func (w *blockWriter) drain(dst io.Writer) error {
	out := w.out
	w.out = out[:0]
	if len(out) == 0 {
		return nil
	}
	switch n, err := dst.Write(out); {
	case err != nil:
		return err
	case n < len(out):
		return io.ErrShortWrite
	}
	if buffered, ok := dst.(interface{ Flush() error }); ok {
		return buffered.Flush()
	}
	return nil
}
