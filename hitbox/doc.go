// Package hitbox tests shots against where players were, for lag compensation.
//
// A game keeps a [History] in its state and records every living player's [Pose]
// at the end of each Step. An [Arena] holds what never changes: the bodies and
// the walls. [Arena.Cast] traces a [Shot] through the world as the shooter saw
// it, instep.Frame.Lag ticks ago, and [Arena.Fly] does so for a [Projectile].
// Neither moves anyone, so the game applies the damage in the present.
//
// Y is up. A flat game puts its plane on X and Z. docs/hitboxes.md is the manual.
package hitbox
