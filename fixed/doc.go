// Package fixed is game math that gives the same bits on every CPU and in the
// browser: Q32.32 numbers, functions, vectors, geometry and random numbers.
package fixed
