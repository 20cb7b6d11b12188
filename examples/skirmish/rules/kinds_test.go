package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/instep-netcode/instep/examples/skirmish/rules"
	"github.com/instep-netcode/instep/fixed"
)

const table = `[
{"name": "scout", "share": 1, "health": 9999.0000000003, "radius": 0.4,
 "speed": 4.1, "sight": 8, "range": 1, "damage": 2, "reload": 1}
]`

func TestStatsLoadAsExactDecimals(t *testing.T) {
	for _, text := range []string{table, "\uFEFF" + strings.ReplaceAll(table, "\n", "\r\n")} {
		kinds, err := rules.ParseKinds([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, fixed.Ratio(41, 10), kinds[0].Speed)
		assert.Equal(t, 9999*fixed.One+fixed.Epsilon, kinds[0].Health)
	}
}

func TestABadTableIsRefusedWithItsCause(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(table, old, replacement, 1) }
	scout := strings.Trim(table, "[]")
	for text, want := range map[string]string{
		with(`"speed"`, `"sped"`):          `line 3: there is no field "sped"; use armor, bonus,`,
		with(`"speed": 4.1,`, ``):          `kind "scout": speed is missing or 0; give it a value from 0.1 to 15`,
		with(`4.1`, `-4`):                  `speed is -4`,
		with(`4.1`, `"4,1"`):               `line 3: speed: `,
		with(`4.1`, `4,1`):                 `line 3: invalid character`,
		with(`4.1`, `1e999999999`):         `line 3: speed: `,
		with(`4.1`, `null`):                `speed is repeated or null`,
		with(`4.1`, `4, "speed": 5`):       `speed is repeated or null`,
		with(`4.1`, `4, "prey": "wolf"`):   `its prey "wolf" is not in the table`,
		with(`4.1`, `4, "bonus": 2`):       `give both prey and bonus`,
		"[" + scout + "," + scout + "]":    `two kinds are named "scout"`,
		table + table:                      `more after the closing ]`,
		table[:40]:                         `ends too soon`,
		scout:                              `the table is a list like`,
		"":                                 `is empty`,
		"\uFEFF \r\n":                      `is empty`,
		"[]":                               `has 0 kinds`,
		"\xff\xfe[\x00":                    `save it as UTF-8`,
		with("scout", "\xe9claireur"):      `save it as UTF-8`,
		table + strings.Repeat(" ", 1<<16): `the limit is 65536`,
	} {
		_, err := rules.ParseKinds([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}
