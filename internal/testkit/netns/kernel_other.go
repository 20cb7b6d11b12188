//go:build !linux

package netns

import (
	"errors"
	"os"
)

var errNotLinux = errors.New("only Linux has them")

func newNamespace() (*os.File, error)          { return nil, errNotLinux }
func inNamespace(*os.File, func() error) error { return errNotLinux }
func openTun(string) (*os.File, error)         { return nil, errNotLinux }
