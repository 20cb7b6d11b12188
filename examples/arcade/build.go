//go:build !js

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/zeebo/xxh3"

	"github.com/instep-netcode/instep/examples/arcade/cabinet"
)

const examples = "github.com/instep-netcode/instep/examples/"

// asset is a built file, ready to serve.
type asset struct {
	kind        string
	plain, gzip []byte
	etag        string
}

// build compiles the games, and returns them and Go's loader by their paths on the site.
func build(ctx context.Context, games []cabinet.Card, out io.Writer) (map[string]asset, error) {
	dir, err := os.MkdirTemp("", "arcade")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	// The loader must come from the very toolchain that compiles.
	root, err := goTool(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	loader, err := load(filepath.Join(root, "lib", "wasm", "wasm_exec.js"), "text/javascript")
	if err != nil {
		return nil, err
	}
	assets := map[string]asset{"/wasm_exec.js": loader}

	for _, game := range games {
		file := filepath.Join(dir, game.Name+".wasm")
		if _, err := goTool(ctx, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", file, examples+game.Name+"/web"); err != nil {
			return nil, err
		}
		program, err := load(file, "application/wasm")
		if err != nil {
			return nil, err
		}
		assets["/"+game.Name+"/game.wasm"] = program
		fmt.Fprintf(out, "  %-9s %4.1f MB, %.1f MB compressed\n", game.Name, float64(len(program.plain))/1e6, float64(len(program.gzip))/1e6)
	}
	return assets, nil
}

// goTool runs the go command for js/wasm, beside this file if it is still there.
func goTool(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if _, source, _, ok := runtime.Caller(0); ok {
		if _, err := os.Stat(source); err == nil {
			cmd.Dir = filepath.Dir(source)
		}
	}
	var problems strings.Builder
	cmd.Stderr = &problems
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w; the arcade needs Go on the PATH, and Instep's source\n%s", args[0], err, &problems)
	}
	return strings.TrimSpace(string(output)), nil
}

func load(file, kind string) (asset, error) {
	plain, err := os.ReadFile(file)
	if err != nil {
		return asset{}, err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(plain) // a Buffer cannot fail
	err = w.Close()
	return asset{kind, plain, packed.Bytes(), fmt.Sprintf(`W/"%x"`, xxh3.Hash(plain))}, err
}

func (a asset) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header, body := w.Header(), a.plain
	header.Set("Content-Type", a.kind)
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", a.etag)
	header.Set("Vary", "Accept-Encoding")
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		body = a.gzip
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}
