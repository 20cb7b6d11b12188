//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/instep-netcode/instep/internal/server"
	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/natscluster"
	"github.com/instep-netcode/instep/internal/server/relay"
	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/internal/server/sequencers"
)

type serveCommand struct {
	Listen        hostPort      `env:"INSTEP_LISTEN" default:"127.0.0.1:7800" help:"Address for rooms, /healthz and /metrics; :7800 is every interface."`
	MetricsListen hostPort      `env:"INSTEP_METRICS_LISTEN" placeholder:"ADDR" help:"Serve /metrics here instead."`
	Drain         time.Duration `env:"INSTEP_DRAIN" default:"0s" help:"How long to keep relays in use going after a signal to stop."`
	LogLevel      string        `env:"INSTEP_LOG_LEVEL" default:"info" enum:"debug,info,warn,error" help:"One of ${enum}."`
	LogFormat     string        `env:"INSTEP_LOG_FORMAT" default:"text" enum:"text,json" help:"One of ${enum}."`

	TLSCert       string    `group:"Access" env:"INSTEP_TLS_CERT" and:"tls" placeholder:"FILE" help:"Certificate chain in PEM; read again when renewed."`
	TLSKey        string    `group:"Access" env:"INSTEP_TLS_KEY" and:"tls" placeholder:"FILE" help:"Its private key."`
	Origin        []origin  `group:"Access" env:"INSTEP_ORIGIN" placeholder:"URL" help:"Web pages that may connect, such as https://example.com or *.example.com. By default, those on localhost."`
	Proxy         []network `group:"Access" env:"INSTEP_PROXY" placeholder:"CIDR" help:"Reverse proxies whose X-Forwarded-For is believed."`
	TokenSecret   *string   `group:"Access" env:"INSTEP_TOKEN_SECRET" placeholder:"TEXT" help:"Admit only those with a room token signed with this."`
	TokenAudience audience  `group:"Access" env:"INSTEP_TOKEN_AUDIENCE" placeholder:"TEXT" help:"Admit only tokens whose aud claim names this."`
	Secret        *string   `group:"Access" env:"INSTEP_SECRET" placeholder:"TEXT" help:"Signs what lets clients carry on after a restart or on another node."`
	SecretFile    string    `group:"Access" env:"INSTEP_SECRET_FILE" placeholder:"FILE" help:"Where to keep that secret otherwise. By default, instep/secret in the user's configuration directory."`

	TURN          bool            `group:"STUN and TURN" env:"INSTEP_TURN" name:"turn" default:"true" negatable:"" help:"Run the built-in STUN and TURN server."`
	TURNListen    hostPort        `group:"STUN and TURN" env:"INSTEP_TURN_LISTEN" placeholder:"ADDR" help:"Its address for UDP and TCP. By default, port 3478 on the host of --listen."`
	TURNTLSListen hostPort        `group:"STUN and TURN" env:"INSTEP_TURN_TLS_LISTEN" name:"turn-tls-listen" placeholder:"ADDR" help:"Also offer TURN over TLS here. It can share the address of --listen, such as :443."`
	TURNHost      hostName        `group:"STUN and TURN" env:"INSTEP_TURN_HOST" placeholder:"NAME" help:"A DNS name of this node alone, to offer in place of its addresses. Players behind NAT64 need one."`
	TURNTLSHost   string          `group:"STUN and TURN" env:"INSTEP_TURN_TLS_HOST" name:"turn-tls-host" placeholder:"NAME" help:"This node's name for TURN over TLS. By default, --turn-host or the one that each client dialled."`
	PublicIP      netip.Addr      `group:"STUN and TURN" env:"INSTEP_PUBLIC_IP" placeholder:"IP" help:"Where players reach this machine, if no interface has that address."`
	PublicIPv6    netip.Addr      `group:"STUN and TURN" env:"INSTEP_PUBLIC_IPV6" name:"public-ipv6" placeholder:"IP" help:"Where players on IPv6 reach it. By default, an interface's global address."`
	RelayPorts    relay.PortRange `group:"STUN and TURN" env:"INSTEP_RELAY_PORTS" default:"49152-65535" help:"UDP ports for relays."`
	RelayAllow    []network       `group:"STUN and TURN" env:"INSTEP_RELAY_ALLOW" placeholder:"CIDR" help:"Private, loopback or link-local networks to relay to all the same."`
	RelayDeny     []network       `group:"STUN and TURN" env:"INSTEP_RELAY_DENY" placeholder:"CIDR" help:"More networks never to relay to."`
	ICEURL        []iceURL        `group:"STUN and TURN" env:"INSTEP_ICE_URL" name:"ice-url" placeholder:"URL" help:"Other STUN and TURN servers to offer, such as turn:example.com:3478."`
	ICESecret     string          `group:"STUN and TURN" env:"INSTEP_ICE_SECRET" placeholder:"TEXT" help:"Their shared secret: static-auth-secret in coturn."`
	CredentialTTL time.Duration   `group:"STUN and TURN" env:"INSTEP_CREDENTIAL_TTL" default:"30m" help:"How long TURN credentials can open relays."`

	RoomCapacity      count         `group:"Limits" env:"INSTEP_ROOM_CAPACITY" default:"64" help:"Peers in a room."`
	Rooms             count         `group:"Limits" env:"INSTEP_ROOMS" default:"10000" help:"Rooms on this node."`
	RoomsPerAddress   count         `group:"Limits" env:"INSTEP_ROOMS_PER_ADDRESS" default:"32" help:"Rooms that one address is in."`
	Clients           count         `group:"Limits" env:"INSTEP_CLIENTS" default:"20000" help:"Clients on this node."`
	ClientsPerAddress count         `group:"Limits" env:"INSTEP_CLIENTS_PER_ADDRESS" default:"128" help:"Clients from one address."`
	JoinRate          count         `group:"Limits" env:"INSTEP_JOIN_RATE" default:"20" help:"Connections a second from one address."`
	MessageRate       count         `group:"Limits" env:"INSTEP_MESSAGE_RATE" default:"100" help:"Messages or KiB a second from one client."`
	IdleTimeout       time.Duration `group:"Limits" env:"INSTEP_IDLE_TIMEOUT" default:"30s" help:"Until a client that answers no ping is dropped."`
	Relays            count         `group:"Limits" env:"INSTEP_RELAYS" default:"10000" help:"Relays on this node."`
	RelaysPerAddress  count         `group:"Limits" env:"INSTEP_RELAYS_PER_ADDRESS" default:"512" help:"Relays for one address."`
	RelaysPerPeer     count         `group:"Limits" env:"INSTEP_RELAYS_PER_PEER" default:"128" help:"Relays for one peer."`
	RelayRate         count         `group:"Limits" env:"INSTEP_RELAY_RATE" default:"65536" help:"KiB a second relayed by this node."`
	RelayRatePerAddr  count         `group:"Limits" env:"INSTEP_RELAY_RATE_PER_ADDRESS" name:"relay-rate-per-address" default:"4096" help:"KiB a second relayed for one address."`
	RelayRatePerPeer  count         `group:"Limits" env:"INSTEP_RELAY_RATE_PER_PEER" default:"1024" help:"KiB a second relayed for one peer."`

	Sequencers sequencerFlags `embed:"" group:"Sequencers"`
	Broadcasts broadcastFlags `embed:"" group:"Broadcasts"`

	NATS         string `group:"Cluster" env:"INSTEP_NATS" name:"nats" placeholder:"URL" help:"Share rooms with other nodes through this NATS, which needs JetStream."`
	NATSCreds    string `group:"Cluster" env:"INSTEP_NATS_CREDS" placeholder:"FILE" help:"NATS credentials file."`
	NATSReplicas count  `group:"Cluster" env:"INSTEP_NATS_REPLICAS" default:"1" help:"Copies of the rooms within a NATS cluster."`
}

func (*serveCommand) Help() string {
	return `Players who join the same room, such as ws://localhost:7800/rooms/friday, are introduced to each other and then play directly. Only those who cannot are relayed. A match with Match.Sequenced gets a sequencer here, on the UDP port with the number of --listen.

Examples:

	# For this machine only
	instep serve

	# For the internet
	instep serve --listen :443 --turn-tls-listen :443 --public-ip 203.0.113.7 \
	    --tls-cert fullchain.pem --tls-key privkey.pem --origin https://example.com

	# One of several nodes
	INSTEP_SECRET=... instep serve --listen :7800 --nats nats://10.0.0.5:4222`
}

// Validate checks what no one flag can check alone.
func (c *serveCommand) Validate() error {
	switch {
	case c.NATS != "" && c.Secret == nil && c.SecretFile == "":
		return errors.New("--nats needs the same --secret or --secret-file on every node")
	case c.TURNTLSListen != "" && (c.TLSCert == "" || !c.TURN):
		return errors.New("--turn-tls-listen needs --tls-cert, --tls-key and the built-in TURN server")
	case c.PublicIPv6.IsValid() && (c.PublicIPv6.Unmap().Is4() || c.PublicIP.Unmap().Is6()):
		return errors.New("--public-ipv6 is an IPv6 address beside an IPv4 one in --public-ip")
	case c.TokenAudience != "" && c.TokenSecret == nil:
		return errors.New("--token-audience needs --token-secret")
	case c.ICESecret == "" && slices.ContainsFunc(c.ICEURL, iceURL.isTURN):
		return errors.New("a TURN server in --ice-url needs --ice-secret")
	case c.RoomCapacity > roomwire.MaxPeers:
		return fmt.Errorf("--room-capacity is at most %d", roomwire.MaxPeers)
	case c.IdleTimeout < time.Second || c.IdleTimeout > time.Hour:
		return errors.New("--idle-timeout must be from 1s to 1h")
	case c.CredentialTTL < time.Minute || c.CredentialTTL > 24*time.Hour:
		return errors.New("--credential-ttl must be from 1m to 24h")
	case c.Drain < 0:
		return errors.New("--drain must not be negative")
	}
	return cmp.Or(c.Sequencers.check(), c.Broadcasts.check(), checkSecret("--secret", c.Secret), checkSecret("--token-secret", c.TokenSecret))
}

func (c *serveCommand) Run(ctx context.Context, con *console) error {
	logger := c.logger(con.Stderr)
	cfg := c.config(logger)
	var err error
	if cfg.Secret, err = c.loadSecret(logger); err != nil {
		return fmt.Errorf("cannot keep the secret: %w", err)
	}
	if c.TLSCert != "" {
		if cfg.TLS, err = server.TLSConfig(c.TLSCert, c.TLSKey, logger); err != nil {
			return fmt.Errorf("cannot load --tls-cert and --tls-key: %w", err)
		}
	}
	node, err := server.Start(ctx, cfg)
	if errors.Is(err, sequencers.ErrPort) {
		return fmt.Errorf("%w\nChoose another --sequencer-listen, or set --public-ip to match it", err)
	}
	if errors.Is(err, relay.ErrPublicIP) {
		return exit(statusUsage, fmt.Errorf("%w\nSet --public-ip to where players reach this machine and --turn-listen to match, or use --no-turn", err))
	}
	if _, ok := errors.AsType[*server.RelayError](err); ok {
		return fmt.Errorf("%w\nChoose another --turn-listen, or use --no-turn", err)
	}
	if err != nil {
		return err
	}

	turn, sequencer := "off", "off"
	if node.SequencerAddr().IsValid() {
		sequencer = node.SequencerAddr().String()
	}
	if c.TURN {
		turn = node.RelayAddr().String()
	}
	logger.Info("serving", "rooms", node.URL+"/rooms/NAME", "turn", turn, "sequencer", sequencer, "metrics", node.MetricsURL,
		"tokens", c.TokenSecret != nil, "cluster", c.NATS != "")
	<-ctx.Done()
	logger.Info("shutting down")
	node.Shutdown(c.Drain)
	return nil
}

func (c *serveCommand) config(logger *slog.Logger) server.Config {
	cfg := server.Config{
		Listen:        string(c.Listen),
		MetricsListen: string(c.MetricsListen),
		TURNTLSListen: string(c.TURNTLSListen),
		Origins:       texts(c.Origin),
		Proxies:       prefixes(c.Proxy),
		Limits: hub.Limits{
			RoomCapacity:      int(c.RoomCapacity),
			Rooms:             int(c.Rooms),
			Clients:           int(c.Clients),
			RoomsPerAddress:   int(c.RoomsPerAddress),
			ClientsPerAddress: int(c.ClientsPerAddress),
			JoinRate:          int(c.JoinRate),
			MessageRate:       int(c.MessageRate),
			Idle:              c.IdleTimeout,
		},
		ICE:    server.ICE{URLs: texts(c.ICEURL), Secret: []byte(c.ICESecret), Lifetime: c.CredentialTTL, Host: string(c.TURNHost), TLSHost: c.TURNTLSHost},
		NATS:   natscluster.Config{URL: c.NATS, Credentials: c.NATSCreds, Replicas: int(c.NATSReplicas)},
		Logger: logger,
	}
	cfg.Broadcast = c.Broadcasts.limits()
	if cfg.Sequencers = c.Sequencers.config(); cfg.Sequencers != nil {
		cfg.Sequencers.PublicIP, cfg.Sequencers.PublicIPv6 = c.PublicIP, c.PublicIPv6
	}
	if c.TokenSecret != nil {
		cfg.Tokens = c.TokenAudience.key(*c.TokenSecret)
	}
	if c.TURN {
		quota := func(relays, kib count) relay.Quota { return relay.Quota{Relays: int(relays), Rate: int(kib) << 10} }
		host, _, _ := net.SplitHostPort(cfg.Listen)
		cfg.Relay = &relay.Config{
			Listen:     cmp.Or(string(c.TURNListen), net.JoinHostPort(host, "3478")),
			PublicIP:   c.PublicIP,
			PublicIPv6: c.PublicIPv6,
			Ports:      c.RelayPorts,
			Allow:      prefixes(c.RelayAllow),
			Deny:       prefixes(c.RelayDeny),
			Quotas: relay.Quotas{
				Peer:    quota(c.RelaysPerPeer, c.RelayRatePerPeer),
				Address: quota(c.RelaysPerAddress, c.RelayRatePerAddr),
				Server:  quota(c.Relays, c.RelayRate),
			},
		}
	}
	return cfg
}

// loadSecret fails only over a secret that was asked for: a server with nowhere
// to write, as in a bare container, is still of use.
func (c *serveCommand) loadSecret(logger *slog.Logger) ([]byte, error) {
	if c.Secret != nil {
		return []byte(*c.Secret), nil
	}
	if c.SecretFile != "" {
		return server.KeepSecret(c.SecretFile)
	}
	dir, err := os.UserConfigDir()
	if err == nil {
		var kept []byte
		if kept, err = server.KeepSecret(filepath.Join(dir, "instep", "secret")); err == nil {
			return kept, nil
		}
	}
	logger.Warn("clients cannot reconnect after a restart; set --secret or --secret-file", "error", err)
	return server.NewSecret(), nil
}

func (c *serveCommand) logger(w io.Writer) *slog.Logger {
	levels := map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}
	options := &slog.HandlerOptions{Level: levels[c.LogLevel]}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
