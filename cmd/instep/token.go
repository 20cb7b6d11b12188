//go:build !js

package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/instep-netcode/instep/internal/server/hub"
	"github.com/instep-netcode/instep/internal/server/roomtoken"
	"github.com/instep-netcode/instep/internal/server/roomwire"
	"github.com/instep-netcode/instep/transport"
)

type tokenCommand struct {
	Room          string           `arg:"" help:"The room's name: what follows /rooms/ in its URL. GAME/* is a game's directory, with all its rooms."`
	TokenSecret   *string          `env:"INSTEP_TOKEN_SECRET" required:"" placeholder:"TEXT" help:"The server's --token-secret."`
	TokenAudience audience         `env:"INSTEP_TOKEN_AUDIENCE" placeholder:"TEXT" help:"The server's --token-audience."`
	TTL           time.Duration    `default:"1h" help:"How long the token lets players join. Those who have joined may stay."`
	Capacity      count            `placeholder:"N" help:"The most peers in the room."`
	Subject       string           `placeholder:"TEXT" help:"Who the holder is, as the reports of matches will name them."`
	Powers        transport.Powers `placeholder:"LIST" help:"What the holder may do in a sequenced match: some of pause, kick, direct (speed and locks) and resume, or all."`
}

func (*tokenCommand) Help() string {
	return `Example:

	export INSTEP_TOKEN_SECRET=$(openssl rand -hex 32)
	instep serve &
	instep token friday --ttl 2h --capacity 4
	instep token 'duel/*'`
}

func (c *tokenCommand) Validate() error {
	switch {
	case c.TTL <= 0:
		return errors.New("--ttl must be positive")
	case c.Capacity > roomwire.MaxPeers:
		return fmt.Errorf("--capacity is at most %d", roomwire.MaxPeers)
	case len(c.Subject) > hub.MaxSubject:
		return fmt.Errorf("--subject has at most %d bytes", hub.MaxSubject)
	}
	return checkSecret("--token-secret", c.TokenSecret)
}

func (c *tokenCommand) Run(con *console) error {
	room, err := hub.RoomName(c.Room)
	if err != nil {
		return exit(statusUsage, err)
	}
	token, err := c.TokenAudience.key(*c.TokenSecret).Sign(roomtoken.Grant{Room: room, Capacity: int(c.Capacity), Subject: c.Subject, Powers: c.Powers, Expires: time.Now().Add(c.TTL)})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(con.Stdout, token)
	return err
}
