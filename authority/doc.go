// Package authority runs a game with one peer in charge, as shooters do. The
// host steps the only true game and never waits. Clients send it inputs and get
// snapshots back, so none can write state, and none need be told a secret.
//
// Three techniques hide the distance to the host:
//
//   - Prediction. A client's own struct runs ahead on its inputs, and is
//     corrected when a snapshot differs. Draw the local player from it.
//   - Interpolation. Draw everyone else from [Interpolated], a little in the past.
//   - Lag compensation. [instep.Frame.Lag] tells Step how old the world was that
//     a player saw, so that a shot is tested against what it was aimed at.
//
// It suits matches with many players, players who come and go, or players who
// cannot be trusted. docs/authority.md is the manual.
package authority
