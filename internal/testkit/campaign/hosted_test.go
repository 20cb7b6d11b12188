package campaign_test

import (
	"testing"

	"github.com/instep-netcode/instep/internal/testkit/campaign"
)

func TestHostedCampaign(t *testing.T) {
	const enough = 10
	for seed, failures := *first, 0; seed < *first+*seeds && failures < enough; seed++ {
		if transcript, err := play(campaign.GenerateHosted(seed)); err != nil {
			t.Errorf("seed %d: %v\n%s\nto repeat it: go test ./internal/testkit/campaign -run HostedCampaign -first %d -seeds 1", seed, err, transcript, seed)
			failures++
		}
	}
}
