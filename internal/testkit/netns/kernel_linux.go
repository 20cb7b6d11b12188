package netns

import (
	"errors"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

const threadsNamespace = "/proc/thread-self/ns/net"

// newNamespace returns a network namespace that lives while the file is open.
func newNamespace() (namespace *os.File, err error) {
	err = onSpareThread(func() (err error) {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return err
		}
		namespace, err = os.Open(threadsNamespace)
		return err
	})
	return namespace, err
}

func inNamespace(namespace *os.File, f func() error) error {
	return onSpareThread(func() error {
		if err := enter(namespace); err != nil {
			return err
		}
		return f()
	})
}

func enter(namespace *os.File) error { return unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET) }

// onSpareThread calls f on a thread of its own, whose namespace f may change.
//
// The thread is put back rather than left to die, since its death would kill any
// process that it once started with Pdeathsig.
func onSpareThread(f func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		original, err := os.Open(threadsNamespace)
		if err != nil {
			result <- err
			return
		}
		defer original.Close()
		err = f()
		errBack := enter(original)
		if errBack == nil {
			runtime.UnlockOSThread()
		}
		result <- errors.Join(err, errBack)
	}()
	return <-result
}

// openTun makes an interface whose packets are read from and written to the file.
func openTun(name string) (*os.File, error) {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return nil, err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("open /dev/net/tun", err)
	}
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
		return nil, errors.Join(os.NewSyscallError("TUNSETIFF", err), unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), name), nil
}
