package cabinet_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/examples/arcade/cabinet"
	"github.com/instep-netcode/instep/examples/orbit/rules"
	"github.com/instep-netcode/instep/examples/orbit/setup"
	"github.com/instep-netcode/instep/transport/netsim"
)

func TestSabotageOutlastsRollbacks(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			network := netsim.New(seed, []netsim.Link{netsim.WiFi, netsim.Bad}[seed%2])
			var peers [2]cabinet.Peer[rules.World]
			for i := range peers {
				var err error
				peers[i], err = setup.Game.Join(network.Join(), cabinet.Seating{Variant: "full"}, setup.Game.Bot(seed))
				require.NoError(t, err)
			}
			var saboteur cabinet.Saboteur
			var named []string
			for refresh := range 600 {
				if refresh == 240 {
					saboteur.Arm(func() { setup.Game.Corrupt(peers[0].World) })
				}
				network.Advance(time.Second / 60)
				for _, p := range peers {
					require.NoError(t, p.Session.Update(network.Now()))
				}
				saboteur.Work(peers[0].Session)
				for event := range peers[0].Session.Events() {
					if d, ok := event.(instep.Desynced); ok {
						require.NotEmpty(t, d.Fields)
						named = append(named, d.Fields[0].Path)
					}
				}
			}
			assert.Equal(t, []string{"Moons[2].Radius"}, named)
		})
	}
}
