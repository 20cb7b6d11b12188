// Package checks holds the tests that build programs against Ebitengine: the game itself,
// which they play in real windows, and the code in Instep's manual.
package checks
