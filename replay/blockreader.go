package replay

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/instep-netcode/instep"
)

// block is one whose checksum holds.
type block struct {
	kind     blockKind
	offset   int64
	tick     instep.Tick
	ticks    int
	inflated int    // the content's size, or 0 if data is not compressed
	data     []byte // valid until the next block is read
}

// blockReader reads the blocks of one file. Its buffers grow with the bytes that
// arrive, never with a size that the file claims.
type blockReader struct {
	src    *bufio.Reader
	offset int64 // of the next byte of src
	salt   uint32
	file   fileType

	raw, content []byte
	compressed   bytes.Reader
	inflater     io.Reader
}

func (t fileType) String() string {
	switch t {
	case reportFile:
		return "desync report"
	case savedFile:
		return "saved game"
	}
	return "replay"
}

// open reads the preamble and the header.
func (r *blockReader) open(src io.Reader, want fileType) (Header, error) {
	r.src = bufio.NewReaderSize(src, 16<<10)
	if err := r.preamble(want); err != nil {
		return Header{}, err
	}
	format := int(binary.LittleEndian.Uint16(r.raw[len(magic)+1:]))
	b, content, err := r.expect(headerBlock)
	if err != nil {
		return Header{}, err
	}
	r.salt = binary.LittleEndian.Uint32(r.raw[len(r.raw)-sumSize:])
	h, err := parseHeader(content, format)
	if err != nil {
		return Header{}, damaged(b.offset, err)
	}
	return h, nil
}

func (r *blockReader) preamble(want fileType) error {
	err := r.read(preambleSize)
	p := r.raw
	switch {
	case err != nil && !errors.Is(err, ErrIncomplete):
		return err
	case len(p) == 0:
		return fmt.Errorf("%w: no %v was written to it", ErrEmpty, want)
	case !strings.HasPrefix(magic, string(p[:min(len(p), len(magic))])):
		return fmt.Errorf("%w: this is not an Instep %v%s", ErrForeign, want, foreignHint(p))
	case err != nil:
		return err
	case crc32.ChecksumIEEE(p[:preambleSize-sumSize]) != binary.LittleEndian.Uint32(p[preambleSize-sumSize:]):
		return damaged(0, errChecksum)
	}
	r.file = fileType(p[len(magic)])
	switch got, version := r.file, binary.LittleEndian.Uint16(p[len(magic)+1:]); {
	case version > latestFormat:
		return fmt.Errorf("%w: it has format %d, and this build reads up to %d; upgrade Instep", ErrNewerFormat, version, latestFormat)
	case version == 0 || got != replayFile && got != reportFile && (got != savedFile || version < savedFormat):
		return fmt.Errorf("%w: this is not an Instep %v", ErrForeign, want)
	case got != want && (got != savedFile || want != replayFile): // a saved game is a replay of no ticks
		return fmt.Errorf("%w: this is a %v, not a %v", ErrForeign, got, want)
	}
	return nil
}

// foreignHint names what has likely happened to a file on its way.
func foreignHint(start []byte) string {
	switch s := string(start); {
	case strings.HasPrefix(s, "\x1f\x8b"), strings.HasPrefix(s, "PK\x03\x04"), strings.HasPrefix(s, "\x28\xb5\x2f\xfd"):
		return " but an archive; unpack it first"
	case strings.HasPrefix(s, "version https:"):
		return ` but a Git LFS pointer; run "git lfs pull"`
	case strings.Contains(strings.ReplaceAll(s, "\x00", ""), magic[1:5]):
		return ", or it was saved as text; copy it as a binary file"
	}
	return ""
}

var errChecksum = errors.New("a checksum does not match")

// bodySize returns the length that a block's head gives, if the head is sound.
func bodySize(head []byte) (int, error) {
	size, limit := binary.LittleEndian.Uint32(head[1:]), blockKind(head[0]).limit()
	switch {
	case head[headSize-1] != parity(head) || limit == 0:
		return 0, errChecksum
	case size > uint32(limit+prefixSize):
		return 0, tooMany("a block's length", int64(size), int64(limit))
	}
	return int(size), nil
}

// next reads a block. The end of the file is an error, since only an end block may be last.
func (r *blockReader) next() (block, error) {
	offset := r.offset
	r.raw = r.raw[:0]
	if err := r.read(headSize); err != nil {
		return block{}, err
	}
	size, err := bodySize(r.raw)
	if err != nil {
		return block{}, damaged(offset, err)
	}
	if err := r.read(size + sumSize); err != nil {
		return block{}, err
	}
	summed := r.raw[:headSize+size]
	if crc32.Update(r.salt, crc32.IEEETable, summed) != binary.LittleEndian.Uint32(r.raw[len(summed):]) {
		return block{}, damaged(offset, errChecksum)
	}
	c := cursor{data: summed[headSize:]}
	b := block{kind: blockKind(summed[0]), offset: offset}
	b.tick = c.tick()
	b.ticks = c.int("a block's number of ticks", maxBlockTicks)
	b.inflated = c.int("a block's inflated size", b.kind.limit())
	b.data = c.data
	switch {
	case c.err != nil:
		return block{}, damaged(offset, c.err)
	case (b.ticks > 0) != (b.kind == turnsBlock) || b.tick+instep.Tick(b.ticks) > maxTick:
		return block{}, damaged(offset, errors.New("a block has a wrong number of ticks"))
	case len(b.data) > b.kind.limit():
		return block{}, damaged(offset, tooMany("a block's length", len(b.data), b.kind.limit()))
	}
	return b, nil
}

func (c *cursor) tick() instep.Tick { return instep.Tick(c.uvarint("a tick", maxTick)) }

var errOrder = errors.New("a block is out of place")

// expect reads a block of one kind, and its content.
func (r *blockReader) expect(kind blockKind) (block, []byte, error) {
	b, err := r.next()
	if err != nil {
		return b, nil, err
	}
	if b.kind != kind {
		return b, nil, damaged(b.offset, errOrder)
	}
	content, err := r.inflate(b)
	return b, content, err
}

// inflate returns the content of the block that was read last.
func (r *blockReader) inflate(b block) ([]byte, error) {
	if b.inflated == 0 {
		return b.data, nil
	}
	r.compressed.Reset(b.data)
	if r.inflater == nil {
		r.inflater = flate.NewReader(&r.compressed)
	} else if err := r.inflater.(flate.Resetter).Reset(&r.compressed, nil); err != nil {
		return nil, damaged(b.offset, err)
	}
	var err error
	r.content, err = appendFrom(r.content[:0], r.inflater, b.inflated+1)
	if !errors.Is(err, io.EOF) || len(r.content) != b.inflated {
		return nil, damaged(b.offset, errors.New("a block does not inflate to the size that it gives"))
	}
	return r.content, nil
}

// read appends n bytes of the file to raw.
func (r *blockReader) read(n int) (err error) {
	had := len(r.raw)
	r.raw, err = appendFrom(r.raw, r.src, n)
	r.offset += int64(len(r.raw) - had)
	switch {
	case len(r.raw)-had == n:
		return nil
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%w: it stops after %d bytes with no end mark, so its writer was killed or the copy was cut short", ErrIncomplete, r.offset)
	}
	return fmt.Errorf("replay: reading: %w", err)
}

// appendFrom appends n bytes of src to buf, or as many as come before an error.
func appendFrom(buf []byte, src io.Reader, n int) ([]byte, error) {
	for end := len(buf) + n; len(buf) < end; {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, min(end-len(buf), max(len(buf), 4<<10)))
		}
		got, err := src.Read(buf[len(buf):min(end, cap(buf))])
		buf = buf[:len(buf)+got]
		if err != nil {
			return buf, err
		}
	}
	return buf, nil
}

// finish checks that nothing follows the end block.
func (r *blockReader) finish() error {
	switch rest, err := r.src.Peek(len(magic)); {
	case string(rest) == magic:
		return damaged(r.offset, errors.New("a second file starts here; give each match its own file, and split this one at that byte"))
	case len(rest) > 0:
		return damaged(r.offset, errors.New("bytes follow the end mark"))
	case !errors.Is(err, io.EOF):
		return fmt.Errorf("replay: reading: %w", err)
	}
	return nil
}

// seek goes on reading at an offset of file, which must be what open was given.
func (r *blockReader) seek(file io.ReadSeeker, offset int64) error {
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return fmt.Errorf("replay: seeking: %w", err)
	}
	r.src.Reset(file)
	r.offset = offset
	return nil
}
