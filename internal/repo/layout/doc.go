// Package layout has the tests of the module as a whole: that imports follow its
// layers, and that its public API only grows.
package layout
