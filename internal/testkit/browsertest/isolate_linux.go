package browsertest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

// insideVar marks the copy of the test binary that runs in the namespace.
const insideVar = "INSTEP_ISOLATED"

// Browsers gather ICE candidates only on an interface with a default route. This
// one is a cable with both ends in the namespace, so the route leads nowhere.
const layout = `link set lo up
link add wire0 type veth peer name wire1
address add ` + Address + `/24 dev wire0
link set wire1 up
link set wire0 up
route add default via 192.0.2.1
`

// isolate returns nil in a process that has its own network namespace. Any other
// runs a copy of itself in one and exits as that does, or returns why it cannot.
func isolate() error {
	ip, err := exec.LookPath("ip")
	if err != nil {
		return errors.New("needs ip, from iproute2, on the PATH")
	}
	if os.Getenv(insideVar) == parentMark(os.Getppid()) {
		cmd := exec.Command(ip, "-batch", "-")
		cmd.Stdin = strings.NewReader(layout)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("cannot set up the network namespace: %w: %s", err, out)
		}
		return nil
	}

	// Some systems grant a namespace but no rights inside it.
	if out, err := inNamespace(ip, "link", "set", "lo", "up").CombinedOutput(); err != nil {
		return fmt.Errorf("needs the right to make a network namespace: %w: %s", err, out)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := inNamespace(self, os.Args[1:]...)
	cmd.Env = append(os.Environ(), insideVar+"="+parentMark(os.Getpid()))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	runtime.LockOSThread() // Pdeathsig follows the thread
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot run in a network namespace: %w", err)
	}
	_ = cmd.Wait() // the exit code tells
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}

// parentMark names the parent, so that an inherited variable does not make a
// process take the machine's own network for a namespace.
func parentMark(pid int) string { return fmt.Sprint("by ", pid) }

func inNamespace(program string, args ...string) *exec.Cmd {
	attr := diesWithParent()
	attr.Cloneflags = syscall.CLONE_NEWNET
	if uid := os.Geteuid(); uid != 0 {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	cmd := exec.Command(program, args...)
	cmd.SysProcAttr = attr
	return cmd
}

func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
