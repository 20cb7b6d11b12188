// Package doctest holds the tests of the manual: its Go code must type-check,
// and its relative links must resolve.
//
// The Go blocks of one page make one package.
//
// A block with a package clause is a file, and a page's files must be correct as
// they stand, on each platform that their build constraints allow.
//
// Any other block is a fragment: declarations, statements, both, or one value.
// It may leave out imports and leave variables unused, and it may write { ... }
// for a body. What it uses without declaring is declared in testdata, in the file
// named after its page, such as testdata/docs/math.go, or else in common.go.
//
// Ebitengine is no dependency of this module, so its uses are not checked here. The
// files of a page that imports it are built against it in examples/brawl/internal/checks.
package doctest
