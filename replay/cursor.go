package replay

import (
	"encoding/binary"
	"errors"
)

var errShort = errors.New("a block's content ends too soon")

// cursor reads untrusted bytes. It keeps its first error, and returns zeros from then on.
type cursor struct {
	data []byte
	err  error
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.data = nil
}

func (c *cursor) take(n int) []byte {
	if n > len(c.data) {
		c.fail(errShort)
		return nil
	}
	taken := c.data[:n:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) uint64() uint64 {
	if b := c.take(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// uvarint reads a number up to limit; what names it in the error.
func (c *cursor) uvarint(what string, limit uint64) uint64 {
	n, width := binary.Uvarint(c.data)
	switch {
	case width <= 0:
		c.fail(errShort)
	case n > limit:
		c.fail(tooMany(what, n, limit))
	default:
		c.data = c.data[width:]
		return n
	}
	return 0
}

func (c *cursor) int(what string, limit int) int { return int(c.uvarint(what, uint64(limit))) }

func (c *cursor) bool() bool { return c.int("a flag", 1) == 1 }

func (c *cursor) bytes(what string, limit int) []byte { return c.take(c.int(what, limit)) }

// finish returns the first error, or one if bytes are left.
func (c *cursor) finish() error {
	if len(c.data) > 0 {
		c.fail(errors.New("a block holds more than it should"))
	}
	return c.err
}

func appendInt[N ~uint8 | ~uint32 | ~int | ~int64](buf []byte, n N) []byte {
	return binary.AppendUvarint(buf, uint64(n))
}

func appendBool(buf []byte, b bool) []byte {
	if b {
		return append(buf, 1)
	}
	return append(buf, 0)
}

func appendBytes[T string | []byte](buf []byte, data T) []byte {
	return append(appendInt(buf, len(data)), data...)
}
