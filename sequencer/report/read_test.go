//go:build !js

package report_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/sequencer/report"
)

func post(t *testing.T, fields ...string) *http.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i, value := range fields {
		require.NoError(t, form.WriteField([]string{"signature", "report", "replay"}[i], value))
	}
	require.NoError(t, form.Close())
	r := httptest.NewRequest(http.MethodPost, "/", &body)
	r.Header.Set("Content-Type", form.FormDataContentType())
	return r
}

func TestOnlyWhatTheServerSignedIsRead(t *testing.T) {
	secret := []byte("the secret")
	text := fmt.Sprintf(`{"hash":"18446744073709551615","later":1,"replay":{"bytes":4,"sha256":"%x"}}`, sha256.Sum256([]byte("true")))
	signature := report.Sign(secret, []byte(text))
	got, replay, err := report.Read(post(t, signature, text, "true"), secret)
	require.NoError(t, err)
	assert.Equal(t, uint64(1<<64-1), got.Hash)
	assert.Equal(t, "true", string(replay))

	for name, c := range map[string]struct {
		request *http.Request
		want    error
	}{
		"another secret":   {post(t, report.Sign([]byte("other"), []byte(text)), text, "true"), report.ErrSignature},
		"a changed report": {post(t, signature, text+" ", "true"), report.ErrSignature},
		"another replay":   {post(t, signature, text, "fake"), report.ErrMalformed},
		"a longer replay":  {post(t, signature, text, "true and more"), report.ErrMalformed},
		"no replay":        {post(t, signature, text), report.ErrMalformed},
		"no form":          {httptest.NewRequest(http.MethodGet, "/", nil), report.ErrMalformed},
	} {
		_, _, err := report.Read(c.request, secret)
		assert.ErrorIs(t, err, c.want, name)
	}
	_, _, err = report.Read(post(t, report.Sign(nil, []byte("{}")), "{}"), nil)
	assert.ErrorIs(t, err, report.ErrSignature, "a secret that was never set")
}

// The vector is test case 2 of RFC 4231.
func TestASignatureIsPlainHMACSHA256InHex(t *testing.T) {
	assert.Equal(t, "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843", report.Sign([]byte("Jefe"), []byte("what do ya want for nothing?")))
}
