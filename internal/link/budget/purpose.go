package budget

import "time"

// Purpose is what a packet is for. It decides the packet's turn when not all fit.
type Purpose uint8

// The purposes, most urgent first.
const (
	Input   Purpose = iota // inputs that the receiver cannot guess
	Routine                // acknowledgements, and inputs that the receiver guesses rightly
	Vote                   // ballots, routes, requests and other small messages
	Hello                  // what a peer says of itself to those it does not play with
	Repair                 // older inputs again, and new ones beyond a packet at a time
	Feed                   // the match as it goes on, for followers and clients
	Bulk                   // chunks of something large
	Purposes
)

// rule is how the packets of one purpose take their turn.
type rule struct {
	// spare says that they use only what the others leave, at a rate that must be
	// earned. The others go freely until the line proves too narrow for them.
	spare bool
	// credit is how far ahead of the rate they may go. One with more credit goes
	// while one with less still waits, which makes the order.
	credit time.Duration
	// overdue is the wait after which one goes whatever the rate, so that the
	// receiver does not take a narrow line for a dead one.
	overdue time.Duration
}

var rules = [Purposes]rule{
	Input:   {credit: 60 * time.Millisecond, overdue: 200 * time.Millisecond},
	Routine: {credit: 25 * time.Millisecond, overdue: 200 * time.Millisecond},
	Vote:    {credit: 5 * time.Millisecond, overdue: 300 * time.Millisecond},
	Hello:   {credit: 5 * time.Millisecond, overdue: time.Second},
	Repair:  {credit: 30 * time.Millisecond, overdue: time.Second, spare: true},
	Feed:    {overdue: 400 * time.Millisecond},
	Bulk:    {overdue: time.Second, spare: true},
}
