//go:build !js

package main

import (
	"embed"
	"html/template"
	"net/http"

	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/transport"
	"github.com/instep-netcode/instep/transport/signal"
)

// policy keeps the pages to what this server sends. The worker is browser.Loop's.
const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; connect-src 'self' blob:"

var (
	//go:embed pages static
	files embed.FS
	pages = template.Must(template.ParseFS(files, "pages/*.html"))
)

// site is the arcade's pages, programs and rooms.
type site struct {
	mux   *http.ServeMux
	rooms *signal.Server
}

func newSite(games []cabinet.Card, programs map[string]asset, ice []signal.ICEServer, sequencers signal.Sequencers) *site {
	s := &site{mux: http.NewServeMux(), rooms: signal.NewServer(signal.ServerConfig{
		ICEServers: func(string, transport.Peer) []signal.ICEServer { return ice },
		Sequencers: sequencers,
	})}
	s.mux.Handle("/rooms/", s.rooms)
	s.mux.Handle("GET /static/", http.FileServerFS(files))
	for path, program := range programs {
		s.mux.Handle("GET "+path, program)
	}
	// An error in writing a page means that its reader has gone.
	s.mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		_ = pages.ExecuteTemplate(w, "index.html", games)
	})
	for _, game := range games {
		s.mux.HandleFunc("GET /"+game.Name+"/{$}", func(w http.ResponseWriter, _ *http.Request) {
			_ = pages.ExecuteTemplate(w, "play.html", game)
		})
	}
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	s.mux.ServeHTTP(w, r)
}

func (s *site) Close() error { return s.rooms.Close() }
