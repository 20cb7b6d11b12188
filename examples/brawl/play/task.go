package play

import "context"

// task does what blocks in a goroutine, while the game's loop goes on.
type task[T any] struct {
	cancel context.CancelFunc
	done   chan struct{}
	value  T
	err    error
}

func begin[T any](work func(context.Context) (T, error)) *task[T] {
	ctx, cancel := context.WithCancel(context.Background())
	t := &task[T]{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(t.done)
		defer cancel()
		t.value, t.err = work(ctx)
	}()
	return t
}

// finished reports whether value and err may be read. A nil task never finishes.
func (t *task[T]) finished() bool {
	if t == nil {
		return false
	}
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}
