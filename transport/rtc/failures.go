package rtc

import "sync"

// maxFailures is the most failures that wait to be read.
const maxFailures = 64

// failures is the queue behind [Conn.Failures].
type failures struct {
	mu      sync.Mutex
	waiting []*LinkError
}

// add queues a failure. A full queue drops its oldest.
func (f *failures) add(err *LinkError) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.waiting = append(f.waiting, err)
	f.waiting = f.waiting[max(0, len(f.waiting)-maxFailures):]
}

func (f *failures) take() *LinkError {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.waiting) == 0 {
		return nil
	}
	oldest := f.waiting[0]
	f.waiting = f.waiting[1:]
	return oldest
}

func (f *failures) drain(yield func(*LinkError) bool) {
	for err := f.take(); err != nil && yield(err); err = f.take() {
	}
}
