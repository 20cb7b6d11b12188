//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/instep-netcode/instep/internal/server/doctor"
	"github.com/instep-netcode/instep/internal/server/roomtoken"
)

type doctorCommand struct {
	URL           string        `arg:"" help:"The server, or one of its rooms."`
	Origin        origin        `placeholder:"URL" help:"Pose as a web page from here, such as https://example.com."`
	Timeout       time.Duration `default:"5s" help:"How long to wait for each answer."`
	TokenSecret   *string       `env:"INSTEP_TOKEN_SECRET" placeholder:"TEXT" help:"The server's --token-secret, if it has one."`
	TokenAudience audience      `env:"INSTEP_TOKEN_AUDIENCE" placeholder:"TEXT" help:"The server's --token-audience."`
	Token         string        `placeholder:"TEXT" help:"Or else a token. The room in the URL is then joined, where players may notice."`
	Password      string        `placeholder:"TEXT" help:"That room's password."`
}

func (*doctorCommand) Help() string {
	return `It joins an unused room, and tries each STUN and TURN server that is offered there, and the sequencer. Run it from where players are, not on the server. The exit status is 1 if a check fails.

Examples:

	instep doctor wss://play.example.com
	instep doctor ws://localhost:7800 --origin https://example.com`
}

func (c *doctorCommand) Validate() error {
	switch {
	case c.Timeout <= 0 || c.Timeout > time.Minute:
		return errors.New("--timeout must be positive, and at most 1m")
	case c.Origin != "" && !strings.Contains(string(c.Origin), "://"):
		return errors.New("--origin needs its scheme, as in https://example.com")
	}
	return checkSecret("--token-secret", c.TokenSecret)
}

func (c *doctorCommand) Run(ctx context.Context, con *console) error {
	cfg, err := c.config()
	if err != nil {
		return exit(statusUsage, err)
	}
	findings := doctor.Examine(ctx, cfg)
	if ctx.Err() != nil {
		return exit(statusInterrupted, nil)
	}
	if printFindings(con.Stdout, findings) > 0 {
		return exit(statusFound, nil)
	}
	return nil
}

func (c *doctorCommand) config() (doctor.Config, error) {
	room, err := doctor.ParseRoom(c.URL)
	cfg := doctor.Config{Room: room, Token: c.Token, Password: c.Password, Origin: string(c.Origin), Timeout: c.Timeout}
	switch {
	case err != nil:
		return cfg, err
	case c.Token != "" && room.Name == "":
		return cfg, errors.New("--token needs the URL of its room, which ends in /rooms/NAME")
	case c.Token != "":
		return cfg, nil
	}
	cfg.Room = room.Unused()
	if c.TokenSecret != nil {
		cfg.Token, err = c.TokenAudience.key(*c.TokenSecret).Sign(roomtoken.Grant{Room: cfg.Room.Name, Expires: time.Now().Add(time.Hour)})
	}
	return cfg, err
}

func printFindings(w io.Writer, findings []doctor.Finding) (failures int) {
	for _, f := range findings {
		fmt.Fprintf(w, "%-4s  %-13s  %s\n", f.Verdict, f.Check, f.Detail)
		if f.Fix != "" {
			fmt.Fprintf(w, "%21s%s\n", "", f.Fix)
		}
		if f.Verdict == doctor.Failed {
			failures++
		}
	}
	return failures
}
