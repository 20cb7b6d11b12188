// Package lobby is where players meet before a match and between matches. They show
// their profiles, chat and get ready. An owner chooses the settings, arranges seats and
// teams, and starts. Each member is then handed an [instep.Match] and a Conn for a
// session of any network model, and comes back afterwards for a rematch.
//
// A [Lobby] has the shape of a session: it starts no goroutine and reads no clock.
// Call Update once per refresh, also during a match, and then read Events.
// docs/lobby.md is its manual.
package lobby
