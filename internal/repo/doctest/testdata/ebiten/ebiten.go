// Package ebiten has the signatures of the few names of Ebitengine 2.10 that the manual uses.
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
	KeyArrowUp
	KeyEnter
)

const SyncWithFPS = -1

func AppendInputChars([]rune) []rune { return nil }
func IsKeyPressed(Key) bool          { return false }
func RunGame(Game) error             { return nil }
func SetTPS(int)                     {}
