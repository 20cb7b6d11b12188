// Package compare measures package physics beside ByteArena/box2d, the Go port of Box2D 2.3.
// It is a module of its own, so that games do not depend on that port.
//
//	go test -C physics/compare -bench . -benchtime 3x
package compare
