//go:build !js

package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/instep-netcode/instep/examples/duel/bot"
	"github.com/instep-netcode/instep/examples/duel/rules"
	"github.com/instep-netcode/instep/examples/duel/screen"
	"github.com/instep-netcode/instep/examples/internal/iceflag"
	"github.com/instep-netcode/instep/transport/rtc"
)

const usage = `Duel is a fighting game that shows Instep at work, over real WebRTC.

  duel                                       watch two bots
  duel -play keys                            fight a bot
  duel -mode lockstep -net wifi              another model, on a worse link
  duel -sequenced                            send the inputs through the server's sequencer
  duel -host localhost:7800                  play one side (:7800 lets other machines in),
  duel -join ws://localhost:7800/rooms/duel  and the other, or with -play watch look on
  duel -record my.replay                     keep the match,
  duel -replay my.replay                     and see it again
  duel -save my.save                         keep the match when you stop it,
  duel -resume my.save                       and go on with it

Keys: ` + screen.PadHelp + `
      Block sweeps with s as well. Up close, forward and j throws.

The exit status is 0 only if the match ends and the peers' hashes agree.

Flags:
`

// The values of -play.
const (
	byKeys   = "keys"
	byBot    = "bot"
	watching = "watch"
)

var (
	levels  = map[string]bot.Level{"easy": bot.Easy, "normal": bot.Normal, "hard": bot.Hard}
	lengths = map[string]rules.Settings{"short": rules.Short(), "full": rules.Full()}
)

type options struct {
	mode, net, play, level, length string
	host, join, password           string
	ice                            []rtc.ICEServer
	record, replay                 string
	save, resume, token            string
	repair, sequenced              bool
}

// bothSides reports whether this process runs both players' peers.
func (o *options) bothSides() bool { return o.host == "" && o.join == "" }

func parseOptions(args []string, con console) (*options, error) {
	o := &options{mode: "rollback"}
	flags := flag.NewFlagSet("duel", flag.ContinueOnError)
	choice := func(value *string, name, help string, words ...string) {
		flags.Func(name, fmt.Sprintf(help, strings.Join(words, "|")), func(word string) error {
			*value = strings.ToLower(strings.TrimSpace(word))
			if !slices.Contains(words, *value) {
				return fmt.Errorf("use one of %s", strings.Join(words, ", "))
			}
			return nil
		})
	}
	choice(&o.mode, "mode", "the network model, `%s` (default rollback)", slices.Sorted(maps.Keys(modes))...)
	choice(&o.net, "net", "add the delay, loss and bandwidth of a `%s` link", "lan", "good", "wifi", "bad", "dsl", "mobile")
	choice(&o.play, "play", "this side's part, `%s` (default keys with -host or -join in a terminal, or else bot)", byKeys, byBot, watching)
	choice(&o.level, "level", "the bots' skill, `%s` (default normal; hard for two bots)", "easy", "normal", "hard")
	choice(&o.length, "length", "one brief round or the best of three, `%s` (default full; short for two bots)", "short", "full")
	flags.StringVar(&o.host, "host", "", "serve signalling at this `address`, and take one side")
	flags.StringVar(&o.join, "join", "", "take one side in the room at this `URL`")
	flags.StringVar(&o.password, "password", "", "the room's `password`")
	iceflag.Var(flags, &o.ice)
	flags.BoolVar(&o.repair, "repair", false, "repair a desync and play on, as the arcade does, instead of stopping")
	flags.BoolVar(&o.sequenced, "sequenced", false, "send the inputs through the server's sequencer, which waits for nobody")
	flags.StringVar(&o.record, "record", "", "write a replay to this new `file`")
	flags.StringVar(&o.replay, "replay", "", "play back this `file`")

	flags.StringVar(&o.save, "save", "", "if the match is stopped early, save it to this `file`: a new one, or that of -resume")
	flags.StringVar(&o.resume, "resume", "", "go on from the match in this `file`; one side's copy is enough")
	flags.StringVar(&o.token, "token", "", "a `secret` of your own that wins your fighter back, after -resume or a restart")

	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(con.out, usage)
		flags.SetOutput(con.out)
		flags.PrintDefaults()
	}
	if err != nil {
		return nil, err
	}
	o.fillIn(con)
	return o, o.check(flags, con)
}

func (o *options) fillIn(con console) {
	if !o.bothSides() && con.playable() {
		o.play = cmp.Or(o.play, byKeys)
	}
	o.play = cmp.Or(o.play, byBot)
	if o.bothSides() && o.play == byBot {
		o.level, o.length = cmp.Or(o.level, "hard"), cmp.Or(o.length, "short")
	}
	o.level, o.length = cmp.Or(o.level, "normal"), cmp.Or(o.length, "full")
}

func (o *options) check(flags *flag.FlagSet, con console) error {
	_, _, badAddress := net.SplitHostPort(o.host)
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("%q is not a flag; give a room with -join, or a file with -replay", flags.Arg(0))
	case o.replay != "" && flags.NFlag() > 1:
		return errors.New("-replay takes everything from its file; leave out the other flags")
	case o.host != "" && o.join != "":
		return errors.New("use -host on one side and -join on the other, not both")
	case o.host != "" && badAddress != nil:
		return fmt.Errorf("-host %q is not an address; use localhost:7800, or :7800 to let other machines in", o.host)
	case o.join != "" && (!strings.Contains(o.join, "://") || !strings.Contains(o.join, "/rooms/")):
		return fmt.Errorf("-join %q is not a room's URL; it looks like ws://localhost:7800/rooms/duel", o.join)
	case o.bothSides() && (o.play == watching || o.ice != nil || o.password != ""):
		return errors.New("-play watch, -ice and -password need -host or -join")
	case o.sequenced && o.mode == "authority":
		return errors.New("-sequenced goes with -mode rollback or lockstep; a host orders the inputs itself")
	case o.save != "" && o.mode == "authority" && o.join != "":
		return errors.New("with -mode authority only the host can -save")
	case o.play == byKeys && !con.playable():
		return errors.New("-play keys needs a terminal for both input and output; use -play bot")
	}
	return nil
}
