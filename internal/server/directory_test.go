//go:build !js

package server

import (
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/roomtoken"
	"github.com/instep-netcode/instep/internal/testkit/roomtest"
	"github.com/instep-netcode/instep/internal/testkit/testenv"
	"github.com/instep-netcode/instep/transport/signal"
)

func (n node) directory() signal.Directory {
	return signal.Directory{Server: n.URL, Game: "duel", Version: "1"}
}

// front stands for a load balancer. It sends new connections to the node that it holds.
type front struct {
	signal.Directory
	node atomic.Pointer[node]
}

func frontOf(t *testing.T, n node) *front {
	f := &front{Directory: n.directory()}
	f.node.Store(&n)
	web := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: f.node.Load().address()})
	}})
	t.Cleanup(web.Close)
	f.Server = web.URL
	return f
}

func TestTheDirectoryOutlastsTheLossOfAnyOneNode(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for leases to run out")
	}
	t.Parallel()
	for lost := range 3 {
		t.Run(fmt.Sprint("node ", lost), func(t *testing.T) {
			t.Parallel()
			cfg, _ := clustered(t)
			cfg.Limits, cfg.Lease = hub.Limits{JoinRate: 1000}, 6*time.Second
			var nodes []node
			var fronts []*front
			var rooms []signal.Room
			var searches []func() (signal.Match, error)
			for i := range 3 {
				n := start(t, cfg)
				f := frontOf(t, n)
				room, host := roomtest.Create(t, f.Directory, signal.Config{})
				require.NoError(t, host.SetListing(signal.Listing{Title: fmt.Sprint("on node ", i)}))
				nodes, fronts, rooms = append(nodes, n), append(fronts, f), append(rooms, room)
				searches = append(searches, roomtest.Search(t, f.Directory, signal.Search{MinPlayers: 4}))
				roomtest.Until(t, "the search has begun", func() bool { return n.hub.Searching() == 1 })
			}
			for _, n := range nodes {
				roomtest.Until(t, "every node lists every room", func() bool { return n.hub.Listed() == 3 })
			}
			unentered, err := fronts[lost].Create(t.Context())
			require.NoError(t, err)

			survivor := nodes[(lost+1)%3]
			fronts[lost].node.Store(&survivor)
			nodes[lost].cluster.Close() // so that it tells nobody, as in a crash
			nodes[lost].stop()
			crashed := time.Now()

			d := nodes[(lost+2)%3].directory()
			for i, wait := range append(searches, roomtest.Search(t, d, signal.Search{MinPlayers: 4})) {
				match, err := wait()
				require.NoError(t, err)
				c := roomtest.Join(t, match.URL, signal.Config{})
				assert.Len(t, c.Peers(), i, "all four are in one room")
			}
			t.Log("matched", time.Since(crashed).Round(time.Millisecond), "after the crash")

			for _, room := range append(rooms, unentered) {
				found, err := d.Find(t.Context(), strings.ToLower(room.Code))
				require.NoError(t, err)
				roomtest.Join(t, found.URL, signal.Config{})
			}
			time.Sleep(time.Until(crashed.Add(cfg.Lease))) // until all that the lost node said has expired
			roomtest.Until(t, "every room is listed with its guest", func() bool {
				page, err := d.List(t.Context(), signal.Query{})
				players := 0
				for _, room := range page.Rooms {
					players += room.Players
				}
				return assert.NoError(t, err) && len(page.Rooms) == 3 && players == 6
			})
		})
	}
}

func TestAListingPassesToAMemberOnAnotherNodeAndStaysTextInNATS(t *testing.T) {
	cfg, bus := clustered(t)
	cfg.Limits.JoinRate, cfg.Lease = 1000, time.Hour // so that no renewal does the work
	east, west := start(t, cfg).directory(), start(t, cfg).directory()
	east.Game, west.Game = "a.b > *", "a.b > *"
	spy, err := nats.Connect(bus.ClientURL())
	require.NoError(t, err)
	defer spy.Close()
	seen, err := spy.SubscribeSync("instep.>")
	require.NoError(t, err)
	require.NoError(t, spy.Flush())

	room, host := roomtest.Create(t, east, signal.Config{Capacity: 3})
	require.NoError(t, host.SetListing(signal.Listing{Title: "$JS.API.> first", Tags: []string{"*"}}))
	room, err = west.Find(t.Context(), room.Code)
	require.NoError(t, err)
	require.NoError(t, roomtest.Join(t, room.URL, signal.Config{}).SetListing(signal.Listing{Title: "second"}))
	roomtest.AwaitList(t, west, signal.Entry{Room: room, Title: "$JS.API.> first", Tags: []string{"*"}, Players: 2, Free: 1})
	require.NoError(t, host.Close())
	roomtest.AwaitList(t, west, signal.Entry{Room: room, Title: "second", Players: 1, Free: 2})

	require.NoError(t, spy.Flush())
	pending, _, err := seen.Pending()
	require.NoError(t, err)
	require.Positive(t, pending)
	for range pending {
		m, err := seen.NextMsg(roomtest.Patience)
		require.NoError(t, err)
		require.Regexp(t, `^instep\.(rooms\.[\w-]+|directory)$`, m.Subject)
	}
}

func TestATokenForAGameAdmitsToItsDirectoryWhichIsCounted(t *testing.T) {
	key := roomtoken.Key{Secret: NewSecret()}
	n := start(t, Config{Tokens: key})
	d := n.directory()
	_, err := d.Create(t.Context())
	require.ErrorIs(t, err, signal.ErrToken)

	d.Token, err = key.Sign(roomtoken.Grant{Room: "duel/*", Capacity: 3, Expires: time.Now().Add(time.Hour)})
	require.NoError(t, err)
	room, host := roomtest.Create(t, d, signal.Config{Token: d.Token})
	require.NoError(t, host.SetListing(signal.Listing{}))
	roomtest.AwaitList(t, d, signal.Entry{Room: room, Players: 1, Free: 2})
	_, err = signal.Dial(t.Context(), n.room("duel"), signal.Config{Token: d.Token})
	require.ErrorIs(t, err, signal.ErrToken)

	roomtest.Search(t, d, signal.Search{})
	roomtest.Until(t, "the search is counted", func() bool { return metric(t, n.MetricsURL, "instep_searches") == 1 })
	assert.EqualValues(t, 1, metric(t, n.MetricsURL, "instep_listed_rooms"))
	assert.EqualValues(t, 1, metric(t, n.MetricsURL, `instep_directory_seconds_count{ask="create"}`))
}

func TestTheDirectorySaysThatNATSIsLostAndComesBackWithIt(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	cfg, bus := clustered(t)
	cfg.Limits.JoinRate, cfg.Lease = 1000, 6*time.Second
	east, west := start(t, cfg), start(t, cfg)
	room, host := roomtest.Create(t, east.directory(), signal.Config{})
	require.NoError(t, host.SetListing(signal.Listing{}))
	waiting := roomtest.Search(t, east.directory(), signal.Search{})
	roomtest.Until(t, "the search has begun", func() bool { return east.hub.Searching() == 1 })

	port := bus.Addr().(*net.TCPAddr).Port
	bus.Shutdown()
	bus.WaitForShutdown()
	roomtest.Until(t, "no stale list is given", func() bool {
		_, err := west.directory().List(t.Context(), signal.Query{})
		return errors.Is(err, signal.ErrBusy)
	})
	startNATS(t, port, true)
	roomtest.Until(t, "the room is listed and found again", func() bool {
		page, listErr := west.directory().List(t.Context(), signal.Query{})
		_, findErr := west.directory().Find(t.Context(), room.Code)
		return listErr == nil && findErr == nil && len(page.Rooms) == 1
	})
	second, err := roomtest.Search(t, west.directory(), signal.Search{})()
	require.NoError(t, err)
	first, err := waiting()
	require.NoError(t, err)
	assert.Equal(t, first.Code, second.Code)
}
