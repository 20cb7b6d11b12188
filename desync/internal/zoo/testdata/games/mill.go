package games

import (
	"slices"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/state"
)

// Mill is a strategy game, played by commands. Workers fell trees in a distant
// wood and bring the logs home. Four logs pay for a mill, which must stand by
// the river. It takes its stock from level data without a copy.
type Mill struct {
	Workers state.Pool[Worker]
	Logs    [2]int32
	Stock   []int32
}

type Worker struct {
	Owner    int32
	At, Goal Spot
	Chopped  int32
	Laden    bool
}

// Command is the input of Mill.
type Command struct {
	Verb   uint8
	Worker state.Handle
	X, Y   uint8
}

// The verbs of a command.
const (
	walkTo = 1 + iota
	build
)

// Predict guesses that a player gives no command.
func (Command) Predict() Command { return Command{} }

func NewMill() *Mill {
	w := new(Mill)
	for i := range int32(4) {
		home := Spot{8 + 4*i, 8}
		w.Workers.Add(Worker{Owner: i % 2, At: home, Goal: home})
	}
	return w
}

func (w *Mill) Step(f instep.Frame[Command]) {
	if w.work(f) {
		w.Stock = firstStock
	}
}

var firstStock = []int32{1 << 30, 1 << 30}

// work reports whether a mill is built.
func (w *Mill) work(f instep.Frame[Command]) (built bool) {
	for p, command := range f.Inputs {
		switch worker := w.Workers.Get(command.Worker); {
		case worker == nil || worker.Owner != int32(p):
		case command.Verb == walkTo:
			worker.Goal = Spot{int32(command.X), int32(command.Y)}
		case command.Verb == build && w.Logs[p] >= 4 && worker.At.Y > 200 && worker.At.X < 60:
			w.Logs[p] -= 4
			built = true
		}
	}
	for worker := range w.Workers.Values() {
		worker.At.X += min(max(worker.Goal.X-worker.At.X, -1), 1)
		worker.At.Y += min(max(worker.Goal.Y-worker.At.Y, -1), 1)
		switch at := worker.At; {
		case at.X > 180 && at.Y > 100 && at.Y < 180 && !worker.Laden:
			worker.Chopped++
			worker.Laden = worker.Chopped == 45
		case at.X < 32 && at.Y < 32 && worker.Laden:
			worker.Chopped, worker.Laden = 0, false
			w.Logs[worker.Owner]++
		}
	}
	if len(w.Stock) > 0 {
		w.Stock[0]--
	}
	return built
}

type MillFixed Mill

func (w *MillFixed) Step(f instep.Frame[Command]) {
	if (*Mill)(w).work(f) {
		w.Stock = slices.Clone(firstStock)
	}
}
