// Package recordfile keeps the file that an example's -record flag names.
package recordfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// With gives play a new file to record into, or nil if name is empty. It overwrites
// nothing, and leaves no file if the match never began.
func With(name string, play func(record io.Writer) error) error {
	if name == "" {
		return play(nil)
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; delete it, or give -record another name", name)
	} else if err != nil {
		return fmt.Errorf("cannot record: %w", err)
	}
	playErr := play(file)
	info, err := file.Stat()
	if err = errors.Join(err, file.Close()); err == nil && info.Size() == 0 {
		err = os.Remove(name)
	}
	return errors.Join(playErr, err)
}
