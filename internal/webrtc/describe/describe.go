// Package describe reads and writes the SDP of a peer connection that has only
// data channels (RFC 8841).
package describe

import (
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	"github.com/pion/dtls/v3/pkg/crypto/fingerprint"
	"github.com/pion/sdp/v3"
)

// MaxMessage is the most bytes that the peer may put in a data channel's message.
const MaxMessage = 4 << 10

// datagramsAttribute says that the sender takes sealed datagrams in place of data
// channels. Browsers and the first release ignore it.
const datagramsAttribute = "instep-datagrams-1"

// Setup is the part that a side takes in the DTLS handshake.
type Setup string

// The parts. An offer leaves the choice to the answer.
const (
	Either Setup = "actpass"
	Client Setup = "active"
	Server Setup = "passive"
)

// Description is what an offer or an answer says.
type Description struct {
	Section     string // the name of its one media section, which an answer repeats
	User        string // for ICE
	Password    string // for ICE
	Fingerprint string // of the certificate, such as "sha-256 4A:AD:..."
	Setup       Setup
	Datagrams   bool
}

// Fingerprint returns a certificate's fingerprint, for a Description.
func Fingerprint(certificate *x509.Certificate) (string, error) {
	sum, err := fingerprint.Fingerprint(certificate, crypto.SHA256)
	return "sha-256 " + strings.ToUpper(sum), err
}

// Verify checks that a certificate, in DER, is the one that d names.
func (d Description) Verify(der []byte) error {
	algorithm, want, _ := strings.Cut(d.Fingerprint, " ")
	hash, err := fingerprint.HashFromString(algorithm)
	if err != nil {
		return err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return err
	}
	got, err := fingerprint.Fingerprint(certificate, hash)
	if err == nil && !strings.EqualFold(got, want) {
		err = errors.New("the peer's certificate is not the one that it described")
	}
	return err
}

// SDP returns the description as text.
func (d Description) SDP() string {
	lines := []string{
		"v=0",
		"o=- 1 1 IN IP4 0.0.0.0",
		"s=-",
		"t=0 0",
		"a=group:BUNDLE " + d.Section,
		"m=application 9 UDP/DTLS/SCTP webrtc-datachannel",
		"c=IN IP4 0.0.0.0",
		"a=mid:" + d.Section,
		"a=sendrecv",
		"a=ice-ufrag:" + d.User,
		"a=ice-pwd:" + d.Password,
		"a=ice-options:trickle",
		"a=fingerprint:" + d.Fingerprint,
		"a=setup:" + string(d.Setup),
		"a=sctp-port:5000",
		fmt.Sprint("a=max-message-size:", MaxMessage),
	}
	if d.Datagrams {
		lines = append(lines, "a="+datagramsAttribute)
	}
	return strings.Join(lines, "\r\n") + "\r\n"
}

// Parse reads a peer's SDP.
func Parse(text string) (Description, error) {
	var session sdp.SessionDescription
	if err := session.UnmarshalString(text); err != nil {
		return Description{}, err
	}
	if len(session.MediaDescriptions) != 1 || session.MediaDescriptions[0].MediaName.Media != "application" {
		return Description{}, errors.New("the SDP must have one media section, for data channels")
	}
	media := session.MediaDescriptions[0]
	var missing []error
	attribute := func(name string) string {
		value, found := media.Attribute(name)
		if !found {
			value, _ = session.Attribute(name)
		}
		if value == "" {
			missing = append(missing, fmt.Errorf("the SDP has no %s", name))
		}
		return value
	}
	d := Description{
		Section:     attribute("mid"),
		User:        attribute("ice-ufrag"),
		Password:    attribute("ice-pwd"),
		Fingerprint: attribute("fingerprint"),
		Setup:       Setup(attribute("setup")),
	}
	_, d.Datagrams = media.Attribute(datagramsAttribute)
	return d, errors.Join(missing...)
}
