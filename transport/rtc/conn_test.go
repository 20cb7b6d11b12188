//go:build !js

package rtc

import "testing"

func TestConnConforms(t *testing.T) {
	conforms(t, func(t *testing.T) string { return newServer(t).room() })
}
