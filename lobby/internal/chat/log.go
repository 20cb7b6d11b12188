// Package chat is the lines that a member has heard, and which of them another lacks.
//
// Each speaker numbers its lines, and a log takes one only if it is later than all
// that it has of that speaker. Logs are passed on in order. So however members part
// and meet, none hears a line twice or a speaker out of order.
package chat

import (
	"maps"
	"slices"

	"github.com/instep-netcode/instep/transport"
)

// The limits.
const (
	// MaxText is the most bytes in a line.
	MaxText = 500
	// Kept is how many of the latest lines a log can pass on.
	Kept = 256
	// MaxSpeakers is how many speakers are remembered.
	MaxSpeakers = 1024
)

// Line is one thing that was said.
type Line struct {
	From   transport.Peer
	Number uint32 // from 1
	Text   string
}

// Mark is the Number of a speaker's latest line.
type Mark struct {
	From   transport.Peer
	Number uint32
}

// Marks says how much of each speaker somebody has.
type Marks map[transport.Peer]uint32

// MarksOf returns the marks in a list.
func MarksOf(list []Mark) Marks {
	marks := Marks{}
	for _, mark := range list[:min(len(list), MaxSpeakers)] {
		marks[mark.From] = mark.Number
	}
	return marks
}

// Advance counts a line in, and reports whether it is new. Beyond MaxSpeakers, the
// earliest arrival that is no longer in the log is forgotten.
func (m Marks) Advance(line Line, log *Log) bool {
	if line.Number <= m[line.From] {
		return false
	}
	if m[line.From] == 0 && len(m) >= MaxSpeakers {
		speakers := slices.Sorted(maps.Keys(m))
		delete(m, speakers[slices.IndexFunc(speakers, log.lacks)])
	}
	m[line.From] = line.Number
	return true
}

// Log is the latest lines, in the order in which they were heard. The zero Log is empty.
type Log struct {
	lines []Line
	count int // of all lines that were ever added
	marks Marks
}

// Add appends a line, and reports whether it is new and sound.
func (l *Log) Add(line Line) bool {
	if l.marks == nil {
		l.marks = Marks{}
	}
	if len(line.Text) > MaxText || !l.marks.Advance(line, l) {
		return false
	}
	l.lines = append(l.lines[max(0, len(l.lines)+1-Kept):], line)
	l.count++
	return true
}

func (l *Log) lacks(speaker transport.Peer) bool {
	return !slices.ContainsFunc(l.lines, func(line Line) bool { return line.From == speaker })
}

// Latest returns the Number of a speaker's latest line.
func (l *Log) Latest(speaker transport.Peer) uint32 { return l.marks[speaker] }

// Marks returns how much the log has had of each speaker, in ascending order.
func (l *Log) Marks() (list []Mark) {
	for _, speaker := range slices.Sorted(maps.Keys(l.marks)) {
		list = append(list, Mark{speaker, l.marks[speaker]})
	}
	return list
}

// Reader goes through a log for another member.
type Reader struct {
	Has  Marks // what that member has, or has been sent
	next int
}

// Read returns the next lines that the member lacks, up to a limit.
func (r *Reader) Read(l *Log, limit int) (lines []Line) {
	first := l.count - len(l.lines)
	for r.next = max(r.next, first); r.next < l.count && len(lines) < limit; r.next++ {
		if line := l.lines[r.next-first]; r.Has.Advance(line, l) {
			lines = append(lines, line)
		}
	}
	return lines
}
