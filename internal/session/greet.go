package session

import (
	"errors"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/budget"
	"github.com/instep-netcode/instep/internal/session/hello"
)

// This file is how a driver sends the hellos of its source.

// greet sends the hellos that are due, as far as the budget allows. The contacts take turns.
func (d *Driver) greet() {
	contacts := d.Room.Contacts
	first := d.greetFrom
	for i := range contacts {
		at := (first + i) % len(contacts)
		c := contacts[at]
		if !d.source.OwesHello(c) {
			continue
		}
		if !d.Budget.AllowsHellos() {
			d.greetFrom = at
			return
		}
		if d.Allows(c.Peer, budget.Hello, c.Ungreeted(d.Now())) {
			d.source.Describe(c)
			d.sayHello(c)
		}
	}
}

// SayGoodbye tells contacts that this session is over. After a mismatch it
// repeats its last status instead, so that the other side fails alike.
func (d *Driver) SayGoodbye(why error, to ...*hello.Contact) {
	_, mismatched := errors.AsType[*instep.MismatchError](why)
	for range Goodbyes {
		for _, c := range to {
			d.source.Describe(c)
			if !mismatched {
				d.Hello.Phase = hello.Gone
			}
			d.sayHello(c)
		}
	}
}

func (d *Driver) sayHello(c *hello.Contact) {
	d.PostSealed(c.Peer, budget.Hello, d.Room.Greet(d.Buf, c, &d.Hello, d.Now()))
}
