package vet

import (
	"go/types"
	"slices"
	"strings"
)

// The standard library is judged by name. Its source would mislead: fmt.Sprintf
// uses a sync.Pool and strconv uses floats, yet both are pure.

var standardTrees = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug
	embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path
	plugin reflect regexp runtime slices sort strconv strings structs sync syscall testing text time unicode unique
	unsafe uuid vendor weak`)

func standard(path string) bool {
	tree, _, _ := strings.Cut(path, "/")
	return slices.Contains(standardTrees, tree)
}

// opaque reports whether calls into pkg are judged by name and not followed.
func opaque(pkg *types.Package) bool {
	if pkg == nil {
		return true
	}
	path := pkg.Path()
	return standard(path) || path == instepPath || path == statePath ||
		within(path, fixedPath) || within(path, instepPath+"/transport")
}

// A rule judges members of opaque packages. Names are separated by spaces; a
// final * matches any rest, and no names match every member.
type rule struct {
	trees, names string
	category     category // none for a harmless member
	why          string
}

const (
	inFloats = "computes in floats, which differ between CPUs"
	notExact = "is not exact, and its last bits differ between CPUs"

	// exactMath has the functions with only one right result, which every CPU gives.
	exactMath = `Abs Ceil Copysign Dim FMA Floor Frexp Ilogb Ldexp Logb Max Min Mod Modf Nextafter Nextafter32
		Remainder Round RoundToEven Sqrt Trunc`

	machineConstants = "runtime.GOOS runtime.GOARCH runtime.Compiler strconv.IntSize math/bits.UintSize"
)

// The first rule that matches decides. What none matches is harmless.
var rules = []rule{
	{"maps", "Keys Values All", mapOrder, "yields in random order"},
	{"reflect", "Value.MapKeys Value.MapRange MapIter.Reset", mapOrder, "yields in random order"},
	{"sync", "Map.Range", mapOrder, "yields in random order"},

	{"time", "Now Since Until", clock, "reads the wall clock"},
	{"time", "Sleep After AfterFunc Tick NewTimer NewTicker Timer.* Ticker.*", clock, "waits on the wall clock"},
	{"time", "Local Time.Local LoadLocation", clock, "depends on the machine's time zones"},
	{"context", "WithTimeout* WithDeadline*", clock, "waits on the wall clock"},

	{"math/rand", "Rand.NormFloat64 Rand.ExpFloat64 Zipf.*", inexact, notExact},
	{"math/rand", "New* Rand.* PCG.* ChaCha8.* Source*", "", ""},
	{"math/rand crypto/rand", "", random, "gives each peer different numbers"},
	{"hash/maphash", "", random, "is seeded differently in each process"},
	{"uuid", "New*", random, "gives each peer different numbers"},
	{"reflect", "Value.Pointer Value.UnsafeAddr Value.InterfaceData", random, "gives a memory address, which differs on each peer"},

	{"math/big math/bits", "", "", ""},
	{"math", "Float32bits Float32frombits Float64bits Float64frombits Inf IsInf IsNaN NaN Signbit", "", ""},
	{"math/cmplx", "", inexact, notExact},
	{"math", exactMath, float, inFloats},
	{"math", "", inexact, notExact},

	{"sync", "WaitGroup.* Cond.*", goroutine, "depends on the scheduler"},
	{"context", "AfterFunc", goroutine, "depends on the scheduler"},
	{"runtime", "Gosched Goexit SetFinalizer AddCleanup", goroutine, "depends on the scheduler"},
	{"sync", "Pool.*", global, "keeps values from tick to tick that no rollback restores"},
	{"weak", "", global, "depends on the garbage collector"},

	{"runtime", "KeepAlive", "", ""},
	{"runtime path/filepath flag", "", inOut, "depends on the machine"},
	{"encoding/binary", "NativeEndian", inOut, "depends on the machine"},
	{"mime", "TypeByExtension ExtensionsByType", inOut, "depends on the machine"},
	{"fmt", "Print* Scan*", inOut, "does I/O, again on each re-run of a tick"},
	{"net/url net/netip net/mail", "", "", ""},
	{"os net log syscall io/ioutil database plugin expvar crypto/tls testing " + instepPath + "/transport", "",
		inOut, "does I/O, again on each re-run of a tick"},
}

// judge returns the hazards of using a function or variable of an opaque package.
func judge(obj types.Object) []hazard {
	if types.Identical(obj.Type(), errorType) {
		return nil
	}
	path, name := pathOf(obj), memberName(obj)
	for _, r := range rules {
		for tree := range strings.FieldsSeq(r.trees) {
			if within(path, tree) && (r.names == "" || matches(r.names, name)) {
				return r.hazards(shortName(obj))
			}
		}
	}
	return nil
}

func (r rule) hazards(name string) []hazard {
	h := hazard{Category: r.category, What: name + " " + r.why}
	switch r.category {
	case "":
		return nil
	case inexact: // which only counts in a game that has opted into floats
		return []hazard{h, {Category: float, What: name + " " + inFloats}}
	}
	return []hazard{h}
}

var errorType = types.Universe.Lookup("error").Type()

func matches(names, name string) bool {
	for pattern := range strings.FieldsSeq(names) {
		if prefix, open := strings.CutSuffix(pattern, "*"); name == pattern || open && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

const (
	// sorters sort their first argument in place.
	sorters = `slices.Sort slices.SortFunc slices.SortStableFunc sort.Ints sort.Strings sort.Float64s
		sort.Slice sort.SliceStable sort.Sort sort.Stable`

	// argumentWriters write through their first argument.
	argumentWriters = sorters + ` slices.Reverse slices.Delete* slices.Insert slices.Replace slices.Compact*
		slices.AppendSeq maps.Copy maps.Insert maps.DeleteFunc container/heap.* fmt.Fprint* fmt.Append*
		strconv.Append* io.WriteString encoding/binary.Write encoding/binary.Put* encoding/binary.Append*
		encoding/binary.littleEndian.Put* encoding/binary.bigEndian.Put*
		encoding/binary.littleEndian.Append* encoding/binary.bigEndian.Append*
		sync/atomic.Add* sync/atomic.And* sync/atomic.Or* sync/atomic.Store* sync/atomic.Swap* sync/atomic.CompareAndSwap*`

	// Every method of these types changes its receiver.
	generators = `math/rand.Rand.* math/rand.Source* math/rand/v2.Rand.* math/rand/v2.Source.*
		math/rand/v2.PCG.Uint64 math/rand/v2.ChaCha8.Uint64`

	// In the trees of mutableTypes, the methods named by mutators do.
	mutableTypes = "bytes.* strings.* bufio.* io.* hash* container/* sync* math/big.* math/rand* image.* sort.*"
	mutators     = `Write* Read* Unread* Reset Truncate Next Seek Seed Push* Insert* Move* Remove Init Store Swap Sort
		CompareAnd* LoadOrStore LoadAndDelete Delete Clear Set* Add Sub Mul Div Quo Rem Mod Exp Neg Lsh Rsh And Or Xor`
)

// standardEffect returns what a function of the standard library does to its operands.
func standardEffect(fn *types.Func) effect {
	name, recv := fullName(fn), fn.Signature().Recv()
	switch {
	case matches(argumentWriters, name):
		return effect{Writes: operand(1)}
	case recv == nil || !hasPointers(recv.Type()):
	case matches(generators, name), matches(mutableTypes, name) && matches(mutators, fn.Name()):
		return effect{Writes: operand(0)}
	}
	return effect{}
}

// implicitMethods returns the methods that fn looks for on arguments of type any.
func implicitMethods(fn *types.Func) []string {
	switch pathOf(fn) {
	case "fmt":
		return []string{"Format", "Error", "String"}
	case "encoding/json":
		return []string{"MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText"}
	}
	return nil
}
