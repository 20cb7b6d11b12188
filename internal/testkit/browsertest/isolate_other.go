//go:build !linux && !js

package browsertest

import (
	"errors"
	"syscall"
)

func isolate() error { return errors.New("needs Linux, for its network namespaces") }

func diesWithParent() *syscall.SysProcAttr { return nil }
