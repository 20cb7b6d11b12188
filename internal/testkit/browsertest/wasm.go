//go:build !js

package browsertest

import (
	_ "embed"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/testkit/testenv"
)

//go:embed program.html
var programPage []byte

// Program is a Go program that is compiled to WebAssembly and served on loopback.
type Program struct {
	url   string
	files http.Handler
}

// CompileTests makes a Program of a package's js/wasm tests.
func CompileTests(tb testing.TB, pkg string) Program {
	tb.Helper()
	tool, dir := testenv.Tool(tb, "go"), tb.TempDir()
	cmd := exec.Command(tool, "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", filepath.Join(dir, "main.wasm"), pkg)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	out, err := cmd.CombinedOutput()
	require.NoError(tb, err, "%s", out)
	root, err := exec.Command(tool, "env", "GOROOT").Output()
	require.NoError(tb, err)

	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(programPage) })
	mux.Handle("/main.wasm", http.FileServer(http.Dir(dir)))
	mux.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm"))))
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	return Program{server.URL, mux}
}

// ServeOn returns the program as served on another listener, until the test ends.
func (p Program) ServeOn(tb testing.TB, listener net.Listener) Program {
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: p.files}}
	server.Start()
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return Program{server.URL, p.files}
}

// URL returns the address of a page that runs the program with these arguments.
func (p Program) URL(args ...string) string {
	return p.url + "/?" + url.Values{"arg": args}.Encode()
}

// ExitCode waits until the Program in this tab has ended.
func (t *Tab) ExitCode() int {
	t.tb.Helper()
	t.Await("'exitCode' in globalThis")
	return Eval[int](t, "exitCode")
}
