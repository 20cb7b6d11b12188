package describe

import (
	"strings"
	"testing"

	"github.com/pion/dtls/v3/pkg/crypto/selfsign"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var sample = Description{Section: "0", User: "user", Password: "password", Fingerprint: "sha-256 4A:AD", Setup: Either, Datagrams: true}

func TestADescriptionSurvivesAsText(t *testing.T) {
	for _, datagrams := range []bool{true, false} {
		want := sample
		want.Datagrams = datagrams
		got, err := Parse(want.SDP())
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestParseNamesWhatIsMissing(t *testing.T) {
	for _, name := range []string{"mid", "ice-ufrag", "ice-pwd", "fingerprint", "setup"} {
		_, err := Parse(strings.Replace(sample.SDP(), "a="+name, "a=other", 1))
		assert.ErrorContains(t, err, "has no "+name)
	}
	_, err := Parse(strings.Replace(sample.SDP(), "m=application", "m=audio", 1))
	assert.ErrorContains(t, err, "for data channels")
}

func TestOnlyTheDescribedCertificateIsAccepted(t *testing.T) {
	own, err := selfsign.GenerateSelfSigned()
	require.NoError(t, err)
	other, err := selfsign.GenerateSelfSigned()
	require.NoError(t, err)
	var d Description
	d.Fingerprint, err = Fingerprint(own.Leaf)
	require.NoError(t, err)
	assert.NoError(t, d.Verify(own.Certificate[0]))
	assert.ErrorContains(t, d.Verify(other.Certificate[0]), "not the one")
	assert.Error(t, Description{Fingerprint: "none "}.Verify(own.Certificate[0]))
}
