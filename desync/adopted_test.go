package desync

import (
	"encoding/binary"
	"fmt"
	"iter"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/instep-netcode/instep"
)

// gun is a game in a package variable.
var gun struct{ shots, cooldown uint32 }

func adoptGun(savesCooldown bool) func() *instep.Adopted[buttons] {
	return func() *instep.Adopted[buttons] {
		gun.shots, gun.cooldown = 0, 0
		return instep.Adopt(instep.Callbacks[buttons]{
			Step: func(f instep.Frame[buttons]) {
				if gun.cooldown > 0 {
					gun.cooldown--
				} else if f.Inputs[0].A {
					gun.shots, gun.cooldown = gun.shots+1, 5
				}
			},
			Save: func(dst []byte) []byte {
				dst = binary.LittleEndian.AppendUint32(dst, gun.shots)
				if savesCooldown {
					dst = binary.LittleEndian.AppendUint32(dst, gun.cooldown)
				}
				return dst
			},
			Load: func(src []byte) error {
				gun.shots = binary.LittleEndian.Uint32(src)
				if savesCooldown {
					gun.cooldown = binary.LittleEndian.Uint32(src[4:])
				}
				return nil
			},
			Describe: func(saved []byte) iter.Seq2[string, string] {
				return func(yield func(string, string) bool) { yield("shots", fmt.Sprint(binary.LittleEndian.Uint32(saved))) }
			},
		})
	}
}

var fewGunRuns = Config[instep.Adopted[buttons], buttons]{Runs: 3, Ticks: 200}

func TestAnAdoptedGameInPackageVariablesPasses(t *testing.T) {
	inNewFolder(t)
	assert.Empty(t, failureOf(t, adoptGun(true), fewGunRuns))
}

func TestASaveThatLeavesSomethingOutIsNamed(t *testing.T) {
	inNewFolder(t)
	text := failureOf(t, adoptGun(false), fewGunRuns)
	assert.Contains(t, text, "Save leaves out something that Step reads")
	assert.Contains(t, text, "shots: ")
	assert.Contains(t, failureOf(t, adoptGun(false), fewGunRuns), "testdata", "the saved match fails again")
}
