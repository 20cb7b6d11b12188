// Package narrow plays matches on narrow lines and slow machines, and returns
// their figures. It uses sessions as a game does, through the public API.
//
// The matches run in virtual time. Unless a scenario says otherwise, they are in
// rollback with an input delay of 2, the round trip is 40 ± 4 ms, an uplink has a
// drop-tail queue of 500 ms, a packet costs 90 bytes more than its payload, and
// states do not compress.
//
// With -v, a benchmark prints a line for each second of its match:
//
//	go test ./internal/testkit/narrow -run '^$' -bench 'Narrow/hiccup' -benchtime 1x -v
//
// On Linux the tests also play a stall, a late join and spectators with real
// processes over WebRTC, each in a network namespace behind tc tbf:
//
//	go test ./internal/testkit/narrow -run '^$' -bench Real -benchtime 1x
package narrow
