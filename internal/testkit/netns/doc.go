// Package netns builds small internets for tests out of Linux network namespaces:
// servers, homes behind NAT, firewalls, and lines with real delay. No packet can
// leave them, and they vanish with the test's process.
//
//	home -- router ~~ internet ~~ server
//
// Each ~~ is a [Line]. A test that cannot make namespaces skips, or fails under
// .ci/run.
package netns
