//go:build !linux && !js

package browsertest

import "errors"

func isolate() error { return errors.New("needs Linux, for its network namespaces") }
