//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/instep-netcode/instep/replay"
)

// standardStream is the file name that stands for standard input or output.
const standardStream = "-"

// quietStart is how long a file is read before a terminal gets a progress bar.
const quietStart = 300 * time.Millisecond

// inputFile is a file, or standard input, whose reads stop at an interrupt and
// show their progress.
type inputFile struct {
	ctx  context.Context
	name string
	src  io.Reader
	file *os.File // nil for standard input

	size, position int64     // size is -1 if unknown
	terminal       io.Writer // nil for no progress bar
	showAt         time.Time
	bar            *progressbar.ProgressBar
	spooled        bool // file is a temporary copy
}

func openInput(ctx context.Context, con *console, name string) (*inputFile, error) {
	f := &inputFile{ctx: ctx, name: "standard input", src: con.Stdin, size: -1, showAt: time.Now().Add(quietStart)}
	if isTerminal(con.Stderr) {
		f.terminal = con.Stderr
	}
	if name == standardStream {
		return f, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	f.name, f.src, f.file = name, file, file
	switch info, err := file.Stat(); {
	case err != nil:
	case info.IsDir():
		f.Close()
		return nil, fmt.Errorf("%s is a folder; name a file in it", name)
	case info.Mode().IsRegular():
		f.size = info.Size()
	}
	return f, nil
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (f *inputFile) Read(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := f.src.Read(p)
	f.position += int64(n)
	f.showProgress()
	return n, err
}

func (f *inputFile) showProgress() {
	if f.terminal == nil || time.Now().Before(f.showAt) {
		return
	}
	if f.bar == nil {
		f.bar = progressbar.NewOptions64(f.size,
			progressbar.OptionSetWriter(f.terminal), progressbar.OptionShowBytes(true),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetSpinnerChangeInterval(0))
	}
	_ = f.bar.Set64(f.position) // the work matters, not its picture
}

// hideProgress removes the bar for good, so that output can follow.
func (f *inputFile) hideProgress() {
	if f.bar != nil {
		_ = f.bar.Clear() // as above
	}
	f.terminal, f.bar = nil, nil
}

// maxStream is the most bytes of a stream that are copied to disk.
const maxStream = 1 << 30

// makeSeekable copies a stream to a temporary file, so that Seek works. It stops
// at once unless the stream starts with a replay's header.
func (f *inputFile) makeSeekable() error {
	if f.size >= 0 {
		return nil
	}
	spool, err := os.CreateTemp("", "instep-*")
	if err != nil {
		return err
	}
	size, err := copyReplay(spool, f, maxStream)
	terminal := f.terminal
	f.Close()
	f.src, f.file, f.size, f.terminal, f.spooled = spool, spool, size, terminal, true
	return err
}

func copyReplay(dst *os.File, src io.Reader, limit int64) (size int64, err error) {
	limited := &io.LimitedReader{R: src, N: limit + 1}
	if _, err := replay.NewReader(io.TeeReader(limited, dst)); err != nil {
		return 0, err
	}
	if _, err := io.Copy(dst, limited); err != nil {
		return 0, err
	}
	if limited.N == 0 {
		return 0, fmt.Errorf("the stream goes on for over %d MiB; save it as a file, and name that", limit>>20)
	}
	return limit + 1 - limited.N, nil
}

func (f *inputFile) Seek(offset int64, whence int) (position int64, err error) {
	f.position, err = f.file.Seek(offset, whence)
	return f.position, err
}

// Close has no error to give, since the file was only read.
func (f *inputFile) Close() {
	f.hideProgress()
	if f.file != nil {
		f.file.Close()
	}
	if f.spooled {
		os.Remove(f.file.Name())
	}
}

// explain puts the file's name in the place of the package's.
func (f *inputFile) explain(err error) error {
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	return &fileError{f.name, err}
}

type fileError struct {
	name string
	err  error
}

func (e *fileError) Unwrap() error { return e.err }

func (e *fileError) Error() string {
	return e.name + ": " + strings.TrimPrefix(e.err.Error(), "replay: ")
}
