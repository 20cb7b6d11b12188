// Package ebiten has the signatures of the few names of Ebitengine 2.8 that the manual uses.
package ebiten

type (
	Image struct{}
	Key   int
	Game  interface {
		Update() error
		Draw(*Image)
		Layout(int, int) (int, int)
	}
)

const (
	KeyArrowLeft Key = iota
	KeyArrowRight
	KeyEnter
	KeyG
)

const SyncWithFPS = -1

var Termination error

func IsKeyPressed(Key) bool { return false }
func RunGame(Game) error    { return nil }
func SetTPS(int)            {}
