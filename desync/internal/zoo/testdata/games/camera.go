package games

// Camera saves work by moving only the monsters near this machine's player. The
// game's loop sets Viewer, so no test with one kind of world can see the bug.
type Camera struct {
	X       [2]int32
	Monster struct{ X, Steps int32 }

	Viewer int `instep:"-"`
}

func NewCamera() *Camera { return &Camera{X: [2]int32{0, 5}} }

func (w *Camera) Step(f frame) { w.advance(f, w.sees(w.Viewer)) }

func (w *Camera) sees(p int) bool { return max(w.X[p]-w.Monster.X, w.Monster.X-w.X[p]) < 10 }

func (w *Camera) advance(f frame, awake bool) {
	for p, pad := range f.Inputs {
		w.X[p] += pad.dx()
	}
	if awake {
		w.Monster.Steps++
	}
}

type CameraFixed Camera

func (w *CameraFixed) Step(f frame) {
	camera := (*Camera)(w)
	camera.advance(f, camera.sees(0) || camera.sees(1))
}
