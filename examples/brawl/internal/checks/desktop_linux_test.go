package checks

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"flag"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var screenshots = flag.String("screenshots", "", "write what the windows show into this `folder`")

// patience bounds every wait. It allows for a heavily loaded machine.
const patience = 5 * time.Minute

// desktop is an X server of the test's own, and the game on it.
type desktop struct {
	t   *testing.T
	dir string
	env []string
}

func needTools(t *testing.T, names ...string) {
	if testing.Short() {
		t.Skip("windows are too slow for -short")
	}
	for _, name := range names {
		_, err := exec.LookPath(name)
		if err != nil && os.Getenv("INSTEP_CI") == "" {
			t.Skipf("needs %s on the PATH", name)
		}
		require.NoError(t, err)
	}
}

func newDesktop(t *testing.T) *desktop {
	d := &desktop{t: t, dir: t.TempDir()}
	server := d.command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "480x270x24", "-fbdir", d.dir)
	out, err := server.StdoutPipe()
	require.NoError(t, err)
	d.start(server)
	number, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	d.env = []string{
		"DISPLAY=:" + strings.TrimSpace(number), "LP_NUM_THREADS=0",
		// This machine has no audio device.
		"PULSE_SERVER=unix:" + filepath.Join(d.dir, "none"), "ALSA_CONFIG_PATH=" + os.DevNull,
	}
	return d
}

func (d *desktop) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), program, args...)
	cmd.Env = append(os.Environ(), d.env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	return cmd
}

func (d *desktop) start(cmd *exec.Cmd) {
	require.NoError(d.t, cmd.Start())
	d.t.Cleanup(func() { _ = cmd.Wait() })
}

// run starts the game, and prints its log if the test fails.
func (d *desktop) run(game string, args ...string) {
	log, err := os.Create(filepath.Join(d.dir, "log"))
	require.NoError(d.t, err)
	defer log.Close()
	cmd := d.command(game, args...)
	cmd.Stdout, cmd.Stderr = log, log
	d.start(cmd)
	d.t.Cleanup(func() {
		if d.t.Failed() {
			d.t.Logf("brawl %s:\n%s", args, d.read("log"))
		}
	})
}

func (d *desktop) read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(d.dir, name))
	require.NoError(d.t, err)
	return data
}

func (d *desktop) await(what string, done func() bool) {
	d.t.Helper()
	for start := time.Now(); !done(); time.Sleep(100 * time.Millisecond) {
		require.Less(d.t, time.Since(start), patience, "waiting for %s", what)
	}
}

// awaitLog returns the first group of a pattern, once the game has logged it.
func (d *desktop) awaitLog(pattern string) string {
	d.t.Helper()
	line := regexp.MustCompile(pattern + "\n")
	d.await(pattern, func() bool { return line.Match(d.read("log")) })
	return string(line.FindSubmatch(d.read("log"))[1])
}

// xdotool works the mouse and the keyboard.
func (d *desktop) xdotool(args ...string) {
	out, err := d.command("xdotool", args...).CombinedOutput()
	require.NoError(d.t, err, "%s", out)
}

// picture returns the screen, which Xvfb keeps as an XWD file.
func (d *desktop) picture() *image.RGBA {
	data := d.read("Xvfb_screen0")
	field := func(n int) int { return int(binary.BigEndian.Uint32(data[4*n:])) }
	const colorSize = 12
	headerSize, width, height, stride, colors := field(0), field(4), field(5), field(12), field(19)
	pixels := data[headerSize+colorSize*colors:]
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			bgr := pixels[y*stride+4*x:]
			picture.SetRGBA(x, y, color.RGBA{bgr[2], bgr[1], bgr[0], 0xff})
		}
	}
	return picture
}

// awaitColor waits until the screen has some pixels of a colour, and keeps it as a screenshot.
func (d *desktop) awaitColor(name string, rgb uint32, pixels int) {
	d.t.Helper()
	var picture *image.RGBA
	d.await(name, func() bool {
		picture = d.picture()
		return bytes.Count(picture.Pix, binary.BigEndian.AppendUint32(nil, rgb<<8|0xff)) >= pixels
	})
	if *screenshots != "" {
		var file bytes.Buffer
		require.NoError(d.t, png.Encode(&file, picture))
		require.NoError(d.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), file.Bytes(), 0o644))
	}
}
