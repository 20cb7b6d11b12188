//go:build !js

package report

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
)

// maxReport is the most bytes of JSON in a report.
const maxReport = 2 << 20

// The errors of Read, for use with errors.Is.
var (
	ErrMalformed = errors.New("report: the request is not a whole report")
	ErrSignature = errors.New("report: the signature is wrong; give the server and the backend the same secret")
)

// Sign returns the signature of a report's JSON, as a server sends it. A backend needs it
// only for its own tests.
func Sign(secret, report []byte) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write(report)
	return hex.EncodeToString(mac.Sum(nil))
}

// Read returns the report that a server has posted, and the replay if it has one. It
// checks the signature before it reads the replay, and the replay against the report.
//
// Answer with a status of 2xx once the report is stored. Until then the server tries again.
func Read(r *http.Request, secret []byte) (_ Report, replay []byte, _ error) {
	if len(secret) == 0 {
		return Report{}, nil, fmt.Errorf("%w: the secret here is empty", ErrSignature)
	}
	form, err := r.MultipartReader()
	if err != nil {
		return Report{}, nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	signature, err := readPart(form, "signature", 2*sha256.Size)
	if err != nil {
		return Report{}, nil, err
	}
	text, err := readPart(form, "report", maxReport)
	if err != nil {
		return Report{}, nil, err
	}
	if !hmac.Equal(signature, []byte(Sign(secret, text))) {
		return Report{}, nil, ErrSignature
	}
	var report Report
	if err := json.Unmarshal(text, &report); err != nil {
		return Report{}, nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	if report.Replay == nil {
		return report, nil, nil
	}
	if replay, err = readPart(form, "replay", report.Replay.Bytes); err != nil {
		return Report{}, nil, err
	}
	if sum := sha256.Sum256(replay); hex.EncodeToString(sum[:]) != report.Replay.SHA256 {
		return Report{}, nil, fmt.Errorf("%w: the replay is not the one that the report names", ErrMalformed)
	}
	return report, replay, nil
}

func readPart(form *multipart.Reader, name string, most int64) ([]byte, error) {
	part, err := form.NextPart()
	if err != nil || part.FormName() != name {
		return nil, fmt.Errorf("%w: the part %q is missing", ErrMalformed, name)
	}
	data, err := io.ReadAll(io.LimitReader(part, most+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	case int64(len(data)) > most:
		return nil, fmt.Errorf("%w: the part %q has more than %d bytes", ErrMalformed, name, most)
	}
	return data, nil
}
