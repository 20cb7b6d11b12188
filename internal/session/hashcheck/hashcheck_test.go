package hashcheck

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/internal/link/stream"
	"github.com/instep-netcode/instep/internal/session/roster"
)

func founded(members int) (*Checker, *roster.Roster) {
	var c Checker
	var r roster.Roster
	for p := range instep.Player(members) {
		c.Add(r.Admit(roster.Identity{}, roster.Only(p), 0, 0))
	}
	return &c, &r
}

// window records one in which a single tick has the hash of a state, named by a letter.
func window(c *Checker, state rune) (digest stream.Digest) {
	for tick := range Window {
		var hash uint64
		if tick == 7 {
			hash = uint64(state)
		}
		digest, _ = c.Record(hash, 0)
	}
	return digest
}

// judge returns the verdict on a window that leaves this peer and each member in a state.
func judge(t *testing.T, c *Checker, mine rune, members string) Verdict {
	t.Helper()
	window(c, mine)
	for i, state := range members {
		require.False(t, c.Due())
		require.True(t, c.Post(i, window(new(Checker), state)))
	}
	require.True(t, c.Due())
	v := c.Judge(nil)
	require.Len(t, v.Hashes, Window)
	v.From, v.Hashes = 0, nil
	return v
}

type sides = [][]roster.ID

func TestTheMajorityComesFirstAndOnATieTheLowestSeat(t *testing.T) {
	for members, want := range map[string]Verdict{
		"aaaa": {},
		"bbbb": {Mine: -1},
		"abbb": {Sides: sides{{1, 2, 3}, {0}}, Fresh: true, Mine: 1},
		"abba": {Sides: sides{{0, 3}, {1, 2}}, Fresh: true, Against: 1},
		"bcdd": {Sides: sides{{2, 3}, {0}, {1}}, Fresh: true, Mine: -1},
	} {
		c, _ := founded(4)
		assert.Equal(t, want, judge(t, c, 'a', members), members)
	}
}

func TestEachPartingIsFreshOnce(t *testing.T) {
	c, _ := founded(3)
	assert.True(t, judge(t, c, 'a', "abb").Fresh)
	assert.False(t, judge(t, c, 'c', "cdd").Fresh)
	v := judge(t, c, 'a', "abc")
	assert.True(t, v.Fresh && v.Bystander)
	assert.Zero(t, judge(t, c, 'a', "aaa"))
	assert.True(t, judge(t, c, 'a', "abb").Fresh)
}

func TestANewcomerAnswersFromItsFirstWindowOn(t *testing.T) {
	for members, fresh := range map[string]bool{"abb": false, "abc": true} {
		c, r := founded(2)
		c.Add(r.Admit(roster.Identity{}, roster.Only(2), 5, Window+5))
		judge(t, c, 'a', "ab")
		assert.Equal(t, fresh, judge(t, c, 'a', members).Fresh, members)
	}
}

func TestADigestOfAnotherHistoryIsNotCompared(t *testing.T) {
	c, _ := founded(2)
	c.Post(0, window(c, 'a'))
	c.Post(1, stream.Digest{States: 1, Stamp: 1})
	assert.Nil(t, c.Judge(nil).Sides)
}

func TestARepairVoidsTheWindowsThatItOvertook(t *testing.T) {
	c, _ := founded(2)
	judge(t, c, 'a', "ab")
	c.Repaired(Window + 3)
	assert.Equal(t, Verdict{Void: true}, judge(t, c, 'a', "ab"))
	assert.True(t, judge(t, c, 'a', "ab").Fresh)
}

func TestAMemberCanNeitherFloodNorHoldUpVerdicts(t *testing.T) {
	c, _ := founded(2)
	for range maxOpen {
		require.False(t, c.Overdue(1))
		require.True(t, c.Post(0, window(c, 'a')))
	}
	assert.False(t, c.Post(0, stream.Digest{}) || c.Overdue(0) || c.Due())
	assert.True(t, c.Overdue(1))
	c.Remove(1)
	assert.True(t, c.Due())
}

func TestACheckerThatDoesNotFitIsNotSound(t *testing.T) {
	for name, spoil := range map[string]func(*Checker){
		"hashes":   func(c *Checker) { c.Hashes = append(c.Hashes, 0) },
		"stamps":   func(c *Checker) { c.Stamps = nil },
		"accounts": func(c *Checker) { c.Remove(0) },
		"ID":       func(c *Checker) { c.Accounts[0].ID = 7 },
		"digests":  func(c *Checker) { c.Accounts[0].Digests = make([]stream.Digest, maxOpen+1) },
	} {
		c, r := founded(2)
		window(c, 'a')
		require.True(t, c.Sound(r, Window))
		spoil(c)
		assert.False(t, c.Sound(r, Window), name)
	}
}
