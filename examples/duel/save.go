//go:build !js

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/instep-netcode/instep"
)

// openSaves returns the file of -resume, or nil. It makes sure that -save
// will replace no other file, and can be written, before there is a match to lose.
func openSaves(opts *options) (*os.File, error) {
	if opts.save != "" && opts.save != opts.resume {
		file, err := os.OpenFile(opts.save, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return nil, fmt.Errorf("cannot -save: %w", err)
		}
		file.Close()
		os.Remove(opts.save)
	}
	if opts.resume == "" {
		return nil, nil
	}
	file, err := os.Open(opts.resume)
	if err != nil {
		return nil, fmt.Errorf("cannot -resume: %w", err)
	}
	return file, nil
}

// save writes the match to a file, which it replaces only once the new one is whole.
func (p *peer) save(name string, out io.Writer) error {
	var saved bytes.Buffer
	if err := p.session.(instep.Saver).Save(&saved); err != nil {
		return err
	}
	if err := os.WriteFile(name+".new", saved.Bytes(), 0o666); err != nil {
		return err
	}
	if err := os.Rename(name+".new", name); err != nil {
		return err
	}
	fmt.Fprintf(out, "Saved at tick %d. Go on with -resume %s\n", p.session.Confirmed(), name)
	return nil
}
