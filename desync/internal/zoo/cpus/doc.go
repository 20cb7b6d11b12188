// Package cpus has the zoo's tests of bugs that show only on another CPU. They
// stand apart so that little has to be compiled for each.
package cpus
