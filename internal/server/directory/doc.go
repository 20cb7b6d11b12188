// Package directory holds the mechanisms by which players find a room: names and
// codes as people type them, the index of listed rooms, and quick match.
//
// Nothing here does I/O, reads a clock or takes a lock. Package hub connects it to
// clients, and carries its [News] between the nodes of a cluster.
package directory

// NodeID names one run of one server. An older node has a lower one.
type NodeID string

// News is what one node tells all the others. It may be lost, but one node's
// arrives in order. With nothing else in it, it says that the node is alive.
type News struct {
	From  NodeID
	Cards []Card `json:",omitempty"`
	Notes []Note `json:",omitempty"`
}
