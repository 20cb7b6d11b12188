//go:build !js

// Serve builds Brawl for the browser, and serves its page and its rooms. Run it in the game's folder.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/instep-netcode/instep/transport/signal"
)

//go:embed index.html
var page []byte

func main() {
	log.SetFlags(0)
	log.SetPrefix("serve: ")
	listen := flag.String("listen", "localhost:7800", "the `address` to listen on; :7800 lets in other machines")
	flag.Parse()
	log.Fatal(run(*listen))
}

func run(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	log.Print("building the game for the browser")
	handler, err := site(context.Background())
	if err != nil {
		return err
	}
	if at := listener.Addr().(*net.TCPAddr); at.IP.IsUnspecified() {
		log.Printf("play at http://ADDRESS:%d, with this machine's address on the network", at.Port)
	} else {
		log.Printf("play at http://%s", at)
	}
	return (&http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}).Serve(listener)
}

// site returns the page, the game and the rooms.
func site(ctx context.Context) (http.Handler, error) {
	game, err := build(ctx)
	if err != nil {
		return nil, err
	}
	goroot, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	loader, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(goroot)), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", file("text/html; charset=utf-8", page))
	mux.Handle("GET /wasm_exec.js", file("text/javascript", loader))
	mux.Handle("GET /brawl.wasm", file("application/wasm", game))
	mux.Handle("/", signal.NewServer(signal.ServerConfig{}))
	return mux, nil
}

func build(ctx context.Context) ([]byte, error) {
	dir, err := os.MkdirTemp("", "brawl")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "brawl.wasm")
	cmd := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", path, "github.com/instep-netcode/instep/examples/brawl")
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("cannot build the game: %w\n%s", err, out)
	}
	return os.ReadFile(path)
}

func file(contentType string, content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(content) // an error means that the browser has gone
	}
}
