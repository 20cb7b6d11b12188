// Package browser runs a game's loop in a web page, under GOOS=js GOARCH=wasm.
//
// A browser stops requestAnimationFrame in a hidden tab and slows its timers to one
// a second, or fewer. A match that is driven by either stalls for every player as
// soon as one of them looks at another tab. Loop follows the display while the page
// shows and a worker's timer, which is not slowed, while it does not.
//
// docs/browser.md shows a whole page. On other platforms the package is empty.
package browser
