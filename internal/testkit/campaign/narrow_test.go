package campaign_test

import (
	"flag"
	"testing"

	"github.com/instep-netcode/instep/internal/testkit/campaign"
)

var narrow = flag.Bool("narrow", false, "play the campaigns on narrow lines and slow machines")

func playNarrowSeeds(t *testing.T, generate func(seed uint64) string) {
	if !*narrow {
		t.Skip("sessions do not budget their uplink or their Steps yet; pass -narrow")
	}
	playSeeds(t, generate, " -narrow")
}

func TestNarrowCampaign(t *testing.T) { playNarrowSeeds(t, campaign.GenerateNarrow) }

func TestNarrowHostedCampaign(t *testing.T) { playNarrowSeeds(t, campaign.GenerateNarrowHosted) }
