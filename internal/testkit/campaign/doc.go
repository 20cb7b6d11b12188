// Package campaign plays scripted matches on real sessions, in virtual time,
// while checkers watch every peer.
//
// A script is one command a line. The scenarios in testdata are written out, each
// with its transcript; [Generate] draws one from a seed, with faults piled on
// each other. Whatever the script, these must hold:
//
//   - each confirmed tick equals a plain offline run of the same inputs;
//   - a confirmed tick never changes, and a peer takes up only states that some
//     peer has confirmed;
//   - peers that play together never disagree, unless the script corrupts one;
//   - each sampled input is applied exactly once, in order;
//   - events and effects tell exactly what the confirmed ticks did.
//
// With mode=authority one peer joins with the word host, [GenerateHosted] draws
// the scripts, and each client is held to what the host did.
//
// The commands are:
//
//	match [mode=rollback] [players=2] [max=N] [link=lan] [seed=1] [timeout=5s] [rate=60]
//	      [desync=stop|continue|repair] [resync=D] [reserve=D] [ballast=BYTES] [orders=N]
//	join NAME [seats=1] [watch] [hz=60] [fast=0.01] [delay=N] [window=N] [token=NAME]
//	      [latency=D] [spectators=N] [history=BYTES] [and any term of match, to differ]
//	run D                  let time pass
//	quit NAME              close the session and the connection
//	crash NAME             stop without a word
//	restart NAME           start a new process with the same token
//	rematch NAME           close the session, and open another on its connection
//	freeze NAME D          miss refreshes
//	jump NAME D            move the clock, either way
//	cut FROM TO            lose all packets one way
//	sever A B              and both ways
//	split A,B C,D          partition
//	heal                   undo cut, sever and split
//	link NAME [burst=N] [duplicate=P]   change every link
//	pause NAME, unpause NAME, kick NAME OTHER, delay NAME N
//	end NAME               press the button on which the game ends
//	corrupt NAME [once]    make its Step wrong on one tick, lastingly or not
//	settle                 check that all who are left come to play one match, at
//	                       full speed and in bounded memory, or have ended it alike
//	together               check that no living player was ever dropped or resynced
//
// [GenerateDirected] and [GenerateDirectedHosted] add what a game does to its match.
// All who play together must then have been told of the same speed and lock:
//
//	[patient]              for match and join: pause on Interrupted, unpause on Resumed
//	speed NAME FACTOR, lock NAME, unlock NAME
//	resume NAME A,B,C B    NAME saves and all stop; A, B and C start again in that
//	                       order, B with the file; check the tick and their seats
//	running                check that nobody is paused or loading
//	intact                 check that no seat was ever left
//
// A match with the word narrow has lines with a rate and Steps that take time.
// [GenerateNarrow] and [GenerateNarrowHosted] draw those. These must hold as well:
//
//   - no line is offered much more than it carries, for seconds on end;
//   - no match stands still, and no joiner waits, without an event or an error;
//   - no download starts again, unless a peer has gone or been cut off.
//
// Such a match has more settings, for match, join and tune, and more commands:
//
//	[up=BITS] [down=BITS]  the rates of a peer's lines; 0 is any
//	[queue=D] [packets=N]  their queues, as a time at that rate or else in packets
//	[hold=D every=D]       its radio is away for so long, once in every period
//	[step=D]               the time that its Step takes
//	[trip=D]               the round trip, for match and link, after the link's name
//
//	tune NAME|all SETTINGS change lines or Steps
//	hold NAME D D          stop its uplink and its downlink once
//	order NAME BYTES       give one large input
//	recover                check that all soon play, at the speed that the lines,
//	                       the round trip and the Steps allow, in short Updates
package campaign
