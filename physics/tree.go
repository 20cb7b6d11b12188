package physics

// tree finds the boxes that overlap a query. It is a binary tree of bounds, kept
// balanced by height. The zero tree is empty.
//
// Its form depends on its history, which a rollback does not restore. So callers
// sort what it finds before they let it affect anything.
type tree struct {
	nodes []node // node 0 stands for none
	root  int32
	free  int32 // unused nodes, chained by parent
}

type node struct {
	bounds
	parent int32
	height int32    // 0 for a leaf
	kids   [2]int32 // a leaf keeps its item in the first
}

func (t *tree) clear() { *t = tree{nodes: t.nodes[:0]} }

// insert adds an item, and returns its leaf.
func (t *tree) insert(box bounds, item int32) int32 {
	leaf := t.take(node{bounds: box, kids: [2]int32{item}})
	if t.root == 0 {
		t.root = leaf
		return leaf
	}
	sibling := t.bestSibling(box)
	above := t.nodes[sibling].parent
	fork := t.take(node{height: -1, kids: [2]int32{sibling, leaf}})
	t.replace(above, sibling, fork)
	t.nodes[sibling].parent, t.nodes[leaf].parent = fork, fork
	t.repair(fork)
	return leaf
}

// bestSibling descends toward the leaf whose ancestors box enlarges least.
func (t *tree) bestSibling(box bounds) int32 {
	at := t.root
	for t.nodes[at].height > 0 {
		kids := t.nodes[at].kids
		a, b := t.nodes[kids[0]].bounds, t.nodes[kids[1]].bounds
		// A share of the size breaks ties in favour of the smaller box.
		at = kids[0]
		if 8*b.union(box).girth()-7*b.girth() < 8*a.union(box).girth()-7*a.girth() {
			at = kids[1]
		}
	}
	return at
}

func (t *tree) remove(leaf int32) {
	fork := t.nodes[leaf].parent
	t.release(leaf)
	if fork == 0 {
		t.root = 0
		return
	}
	above, kids := t.nodes[fork].parent, t.nodes[fork].kids
	t.replace(above, fork, kids[0]^kids[1]^leaf)
	t.release(fork)
	t.repair(above)
}

func (t *tree) take(n node) int32 {
	if len(t.nodes) == 0 {
		t.nodes = append(t.nodes, node{})
	}
	at := t.free
	if at == 0 {
		t.nodes = append(t.nodes, n)
		return int32(len(t.nodes) - 1)
	}
	t.free, t.nodes[at] = t.nodes[at].parent, n
	return at
}

func (t *tree) release(at int32) { t.nodes[at].parent, t.free = t.free, at }

// replace puts a node in the place of one of parent's children, or of the root.
func (t *tree) replace(parent, old, next int32) {
	t.nodes[next].parent = parent
	switch kids := &t.nodes[parent].kids; {
	case parent == 0:
		t.root = next
	case kids[0] == old:
		kids[0] = next
	default:
		kids[1] = next
	}
}

// repair restores bounds, heights and balance from a fork upward.
func (t *tree) repair(at int32) {
	for ; at != 0; at = t.nodes[at].parent {
		t.balance(at)
		if !t.refit(at) {
			return
		}
	}
}

// refit fits a fork to its children, and reports whether that changed it.
func (t *tree) refit(at int32) bool {
	n := &t.nodes[at]
	a, b := &t.nodes[n.kids[0]], &t.nodes[n.kids[1]]
	box, height := a.union(b.bounds), 1+max(a.height, b.height)
	changed := box != n.bounds || height != n.height
	n.bounds, n.height = box, height
	return changed
}

// balance swaps a fork's short child with a child of its tall one, if their heights
// are far apart or the swap makes the tall one's box smaller.
func (t *tree) balance(at int32) {
	short, tall := t.byHeight(at)
	lead := t.nodes[tall].height - t.nodes[short].height
	if lead == 0 {
		return
	}
	stays, rises := t.byHeight(tall)
	box := t.nodes[short].bounds
	girth, other := box.union(t.nodes[stays].bounds).girth(), box.union(t.nodes[rises].bounds).girth()
	if other < girth && (lead <= maxLead || t.nodes[stays].height == t.nodes[rises].height) {
		rises, girth = stays, other
	}
	if lead > maxLead || girth < t.nodes[tall].girth() {
		t.replace(at, short, rises)
		t.replace(tall, rises, short)
		t.refit(tall)
	}
}

// maxLead is how much taller a node may be than its sibling. Strict balance would
// force boxes together that are far apart.
const maxLead = 4

func (t *tree) byHeight(fork int32) (short, tall int32) {
	kids := t.nodes[fork].kids
	if t.nodes[kids[0]].height > t.nodes[kids[1]].height {
		return kids[1], kids[0]
	}
	return kids[0], kids[1]
}

// find appends the items whose boxes meet the lane.
func (t *tree) find(found []int32, l *lane) []int32 {
	if t.root == 0 || !t.nodes[t.root].overlaps(l.bounds) {
		return found
	}
	return t.findUnder(found, l, &t.nodes[t.root])
}

func (t *tree) findUnder(found []int32, l *lane, n *node) []int32 {
	for l.dir.isZero() || !l.beside(n.bounds) {
		if n.height == 0 {
			return append(found, n.kids[0])
		}
		a, b := &t.nodes[n.kids[0]], &t.nodes[n.kids[1]]
		switch inA, inB := a.overlaps(l.bounds), b.overlaps(l.bounds); {
		case inA && inB:
			found, n = t.findUnder(found, l, a), b
		case inA:
			n = a
		case inB:
			n = b
		default:
			return found
		}
	}
	return found
}
