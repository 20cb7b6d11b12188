//go:build !js

package main

import (
	"errors"
	"fmt"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/server/sequencers"
	"github.com/instep-netcode/instep/transport"
)

// sequencerFlags are those of "instep serve" that concern sequenced matches.
type sequencerFlags struct {
	Sequencer            bool             `env:"INSTEP_SEQUENCER" default:"true" negatable:"" help:"Run a sequencer for each room that asks for one."`
	SequencerListen      hostPort         `env:"INSTEP_SEQUENCER_LISTEN" placeholder:"ADDR" help:"Their one UDP address. By default, the port of --listen on the host of --turn-listen."`
	SequencerAllow       transport.Powers `env:"INSTEP_SEQUENCER_ALLOW" placeholder:"LIST" help:"What the players of every room may do: some of pause, kick, direct (speed and locks) and resume, or all. By default, none."`
	Sequencers           count            `env:"INSTEP_SEQUENCERS" default:"2000" help:"Sequencers on this node."`
	SequencersPerAddress count            `env:"INSTEP_SEQUENCERS_PER_ADDRESS" default:"16" help:"Sequencers that one address has asked for."`
	SequencerLinks       count            `env:"INSTEP_SEQUENCER_LINKS" default:"10000" help:"Peers of all sequencers on this node."`
	SequencerRate        count            `env:"INSTEP_SEQUENCER_RATE" default:"2048" help:"KiB a second to and from each of them."`
	SequencerStateKiB    count            `env:"INSTEP_SEQUENCER_STATE_KIB" name:"sequencer-state-kib" default:"4096" help:"KiB in a snapshot of a game."`
	Replays              string           `env:"INSTEP_REPLAYS" placeholder:"DIR" help:"Keep each sequenced match's replay and report in this folder."`
	ReplaysMiB           count            `env:"INSTEP_REPLAYS_MIB" name:"replays-mib" default:"10240" help:"MiB in that folder, beyond which nothing more is recorded."`
	ReportURL            string           `env:"INSTEP_REPORT_URL" name:"report-url" placeholder:"URL" help:"Post the end of each sequenced match here, with its replay if that is kept."`
	ReportSecret         *string          `env:"INSTEP_REPORT_SECRET" placeholder:"TEXT" help:"Signs those reports."`
}

func (f *sequencerFlags) check() error {
	switch {
	case !f.Sequencer && (f.Replays != "" || f.ReportURL != ""):
		return errors.New("--replays and --report-url need sequencers, which --no-sequencer turns off")
	case (f.ReportURL != "") != (f.ReportSecret != nil):
		return errors.New("--report-url and --report-secret need each other")
	case f.SequencerStateKiB > instep.MaxState>>10:
		return fmt.Errorf("--sequencer-state-kib is at most %d", instep.MaxState>>10)
	case f.ReportURL == "":
		return nil
	}
	if err := checkSecret("--report-secret", f.ReportSecret); err != nil {
		return err
	}
	if err := f.config().CheckReports(); err != nil {
		return fmt.Errorf("--report-url: %w", err)
	}
	return nil
}

// config returns nil if sequencers are off.
func (f *sequencerFlags) config() *sequencers.Config {
	if !f.Sequencer {
		return nil
	}
	cfg := &sequencers.Config{
		Listen:    string(f.SequencerListen),
		Allow:     f.SequencerAllow,
		Replays:   f.Replays,
		ReportURL: f.ReportURL,
		Limits: sequencers.Limits{
			Matches:           int(f.Sequencers),
			MatchesPerAddress: int(f.SequencersPerAddress),
			Links:             int(f.SequencerLinks),
			LinkRate:          int(f.SequencerRate) << 10,
			MaxState:          int(f.SequencerStateKiB) << 10,
			ReplaysBytes:      int64(f.ReplaysMiB) << 20,
		},
	}
	if f.ReportSecret != nil {
		cfg.ReportSecret = []byte(*f.ReportSecret)
	}
	return cfg
}
