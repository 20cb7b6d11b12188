package replay

import "github.com/klauspost/compress/flate"

const (
	// minDeflate is the least content worth compressing. Below it deflate's
	// tables cost more bytes than they save, and much more time than the turns.
	minDeflate = 192
	// packChunk is how much is compressed at a time: just what the stateless
	// compressor, which adds least to a program's size, takes in one go.
	packChunk = 32<<10 - 1
)

// packer compresses a block's content, at once or a part at a time. The result
// is the same either way.
type packer struct {
	content []byte
	rest    []byte // the part of content that is still to be compressed
	packed  []byte
}

// start keeps content until finish.
func (p *packer) start(content []byte) {
	p.content, p.rest, p.packed = content, nil, p.packed[:0]
	if len(content) >= minDeflate {
		p.rest = content
	}
}

// work compresses at least n bytes, and reports whether all is done.
func (p *packer) work(n int) bool {
	for ; n > 0 && len(p.rest) > 0; n -= packChunk {
		chunk := p.rest[:min(len(p.rest), packChunk)]
		p.rest = p.rest[len(chunk):]
		_ = flate.StatelessDeflate(p, chunk, len(p.rest) == 0, nil) // fails only if Write does
	}
	return len(p.rest) == 0
}

// finish returns the shorter form of the content, and its size if that is the
// compressed one.
func (p *packer) finish() (data []byte, inflated int) {
	p.work(len(p.rest))
	if len(p.packed) == 0 || len(p.packed) >= len(p.content) {
		return p.content, 0
	}
	return p.packed, len(p.content)
}

// Write takes the compressor's output.
func (p *packer) Write(data []byte) (int, error) {
	p.packed = append(p.packed, data...)
	return len(data), nil
}
