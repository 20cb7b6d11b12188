//go:build !js

package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func get(h http.Handler, path string, header ...string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	h.ServeHTTP(w, r)
	return w
}

func TestPagesReferOnlyToWhatTheSiteServes(t *testing.T) {
	site := newSite(games, map[string]asset{"/wasm_exec.js": {}}, nil, nil)
	defer site.Close()
	references := regexp.MustCompile(`(?:src|href|action)="([^"]+)"`)
	for seen, queue := map[string]bool{}, []string{"/"}; len(queue) > 0; queue = queue[1:] {
		require.Regexp(t, `^/($|\w)`, queue[0])
		page := get(site, queue[0])
		assert.Equal(t, http.StatusOK, page.Code, queue[0])
		for _, match := range references.FindAllStringSubmatch(page.Body.String(), -1) {
			if !seen[match[1]] {
				seen[match[1]], queue = true, append(queue, match[1])
			}
		}
	}
	assert.Equal(t, http.StatusNotFound, get(site, "/chess/").Code)
}

func TestAProgramIsSentCompressedAndOnlyOnce(t *testing.T) {
	content, file := bytes.Repeat([]byte("wasm"), 1000), filepath.Join(t.TempDir(), "game.wasm")
	require.NoError(t, os.WriteFile(file, content, 0o600))
	program, err := load(file, "application/wasm")
	require.NoError(t, err)

	assert.Equal(t, content, get(program, "/").Body.Bytes())
	packed := get(program, "/", "Accept-Encoding", "gzip, br")
	reader, err := gzip.NewReader(packed.Body)
	require.NoError(t, err)
	unpacked, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, content, unpacked)
	assert.Equal(t, http.StatusNotModified, get(program, "/", "If-None-Match", packed.Header().Get("ETag")).Code)
}

func TestASecondArcadeFindsAnotherPortOnLoopback(t *testing.T) {
	for range 2 {
		listener, err := listen("")
		require.NoError(t, err)
		defer listener.Close()
		assert.True(t, listener.Addr().(*net.TCPAddr).IP.IsLoopback())
		assert.ErrorContains(t, run(t.Context(), listener.Addr().String(), nil, io.Discard), "give -listen another address")
	}
}
