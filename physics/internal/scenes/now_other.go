//go:build !unix

package scenes

import "time"

var began = time.Now()

func now() time.Duration { return time.Since(began) }
