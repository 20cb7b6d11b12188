// Package models has the tests of what a game can do in and around a match, each
// run in rollback, in lockstep and with a host, through the public API alone.
package models
