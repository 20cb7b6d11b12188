//go:build !js

package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/instep-netcode/instep/internal/server/connlimit"
	"github.com/instep-netcode/instep/internal/server/roomwire"
)

// renewalMargin is well under the 30 days at which certbot renews.
const renewalMargin = 14 * 24 * time.Hour

// visit is what joining a room has shown.
type visit struct {
	server    netip.Addr // where the room was reached
	offer     []roomwire.ICEServer
	sequencer *sequencerOffer // nil if the server is too old for any
}

// join enters the room and leaves again. The visit is nil if that failed.
func join(ctx context.Context, cfg Config) (*visit, []Finding) {
	ctx, cancel := context.WithTimeout(ctx, cfg.Timeout)
	defer cancel()
	v, began := &visit{}, time.Now()
	socket, response, err := v.dial(ctx, cfg)
	if err != nil {
		return nil, []Finding{unreachable(cfg.Room, response, err)}
	}
	defer func() { _ = socket.CloseNow() }()

	answer, err := greet(ctx, socket, cfg)
	switch {
	case err == nil && answer.Type == roomwire.Refused:
		return nil, []Finding{{Signalling, Failed, "refused: " + answer.Reason, remedy(answer.Code)}}
	case err != nil || answer.Type != roomwire.Welcome:
		return nil, []Finding{{Signalling, Failed, "a WebSocket opened, but no welcome came", "Check that the URL leads to an Instep server."}}
	}
	findings := []Finding{{Signalling, Passed, fmt.Sprintf("joined a room at %v in %s", v.server, millis(time.Since(began))), ""}}
	if response.TLS != nil {
		findings = append(findings, checkExpiry(response.TLS.PeerCertificates[0].NotAfter, time.Now()))
	} else if !isLocal(v.server) {
		findings = append(findings, Finding{Certificate, Warning, "there is none, so passwords travel unencrypted and https:// pages cannot connect", "Set --tls-cert and --tls-key."})
	}

	if answer.Sequences {
		v.sequencer = askForSequencer(ctx, socket)
	}
	if socket.Write(ctx, websocket.MessageText, roomwire.Message{Type: roomwire.Bye}.Encode()) == nil {
		<-socket.CloseRead(ctx).Done() // the server hangs up
	}
	v.offer = answer.ICE
	return v, findings
}

func (v *visit) dial(ctx context.Context, cfg Config) (*websocket.Conn, *http.Response, error) {
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: cfg.Roots}}
	defer transport.CloseIdleConnections()
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}, HTTPHeader: http.Header{}}
	if cfg.Origin != "" {
		options.HTTPHeader.Set("Origin", cfg.Origin)
	}
	// A browser's WebSocket follows no redirect.
	options.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		v.server = connlimit.AddrPort(got.Conn.RemoteAddr()).Addr()
	}})
	return websocket.Dial(ctx, cfg.Room.url(), options)
}

func greet(ctx context.Context, socket *websocket.Conn, cfg Config) (roomwire.Message, error) {
	socket.SetReadLimit(roomwire.MaxFrame)
	hello := roomwire.Message{Type: roomwire.Hello, Version: roomwire.Version, Token: strings.TrimSpace(cfg.Token), Password: cfg.Password}
	_ = socket.Write(ctx, websocket.MessageText, hello.Encode()) // if this fails so does the read, after any refusal
	_, frame, err := socket.Read(ctx)
	if err != nil {
		return roomwire.Message{}, err
	}
	return roomwire.Decode(frame)
}

// unreachable explains why no WebSocket opened.
func unreachable(room Room, response *http.Response, err error) Finding {
	if response != nil {
		return Finding{Signalling, Failed, "the server answered " + response.Status + ", and opened no WebSocket", fixForStatus(room, response)}
	}
	if f, ok := badCertificate(err); ok {
		return f
	}
	f := Finding{Check: Signalling, Verdict: Failed, Detail: cause(err)}
	_, noName := errors.AsType[*net.DNSError](err)
	_, noTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case noName:
		f.Fix = "Check the spelling, and that the name has an A record in the DNS."
	case noTLS || errors.Is(err, http.ErrSchemeMismatch):
		f.Fix = "This port has no TLS. Use ws://, or set --tls-cert and --tls-key."
	case isRefused(err):
		f.Fix = "Nothing listens on port " + room.port() + ". Check that the server runs, and that --listen has that port and is not on 127.0.0.1."
	default:
		f.Fix = "Open " + room.port() + "/tcp in the provider's firewall and the server's own, and check that the name points to the server."
	}
	return f
}

func fixForStatus(room Room, response *http.Response) string {
	page, _ := io.ReadAll(response.Body) // the library has kept only its start
	switch status := response.StatusCode; {
	case status == http.StatusBadRequest && !room.secure() && strings.Contains(string(page), "HTTPS"):
		return "This port has TLS. Use wss://."
	case status/100 == 3:
		return "Browsers follow no redirect here. Use the URL that it names: " + response.Header.Get("Location")
	case status == http.StatusUpgradeRequired:
		return "Let the reverse proxy pass on WebSockets: the Upgrade and Connection headers, over HTTP/1.1."
	case status/100 == 5:
		return "A reverse proxy or load balancer cannot reach the server. Check that it runs, and where the proxy expects it."
	}
	return "Check that the URL leads to an Instep server, and that any reverse proxy passes on /rooms/."
}

func remedy(code roomwire.Code) string {
	switch code {
	case roomwire.BadToken:
		return "Give the server's secret in INSTEP_TOKEN_SECRET, with any --token-audience, or a room's URL with its --token."
	case roomwire.BadPassword:
		return "Give the room's --password."
	case roomwire.BadOrigin:
		return "Add the page's origin to the server's --origin."
	case roomwire.Unavailable:
		return "The server is stopping or has lost NATS. Its log says which."
	case roomwire.AddressFull, roomwire.TooFast:
		return "If a reverse proxy is in front, name it in --proxy, or all players count as one address."
	}
	return ""
}

func checkExpiry(expires, now time.Time) Finding {
	f := Finding{Certificate, Passed, "valid until " + expires.Format(time.DateOnly), ""}
	if expires.Sub(now) < renewalMargin {
		f.Verdict, f.Fix = Warning, `Check that it is being renewed: "certbot renew --dry-run".`
	}
	return f
}
