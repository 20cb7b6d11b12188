// Package broadcast lets any number of viewers watch a match over plain HTTP.
//
// One peer of the match, under any network model, gives a [Publisher] to
// [instep.Match] as its Record. That sends the replay to a server as it is written.
// The server holds it back for the publisher's delay, and then serves it in pieces
// that a CDN can cache. A [Viewer] plays them as an [instep.Session].
//
// The server is "instep serve", or a [Server] within a program of your own.
// docs/broadcast.md has the rest.
package broadcast
