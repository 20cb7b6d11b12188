package games

import "errors"

// Cards has a deck that marshals itself, and forgets how many cards are drawn.
type Cards struct {
	Deck Deck
	Hand [2]uint8
}

type Deck struct{ stride, drawn uint8 }

func NewCards() *Cards { return &Cards{Deck: Deck{stride: 7}} }

func (d *Deck) MarshalBinary() ([]byte, error) { return []byte{d.stride}, nil }

func (d *Deck) UnmarshalBinary(data []byte) error {
	if len(data) != 1 {
		return errors.New("a deck is one byte")
	}
	*d = Deck{stride: data[0]}
	return nil
}

func (w *Cards) Step(f frame) { deal(f, &w.Deck, &w.Hand) }

func deal(f frame, deck *Deck, hand *[2]uint8) {
	for p, pad := range f.Inputs {
		if pad.A {
			deck.drawn++
			hand[p] = deck.drawn * deck.stride % 52
		}
	}
}

// CardsFixed leaves the saving to package state.
type CardsFixed struct {
	Deck plainDeck
	Hand [2]uint8
}

type plainDeck Deck

func NewCardsFixed() *CardsFixed { return &CardsFixed{Deck: plainDeck{stride: 7}} }

func (w *CardsFixed) Step(f frame) { deal(f, (*Deck)(&w.Deck), &w.Hand) }
