// Package field has only tests and benchmarks. They run package rtc as players do:
// in processes and browsers of their own, behind NATs and firewalls, with real
// delay, against "instep serve" of this version and of the first release.
//
// The tests allow for a loaded machine, and so check only that a fault takes far
// less time than the timeouts that would otherwise end it. The benchmarks play the
// same scenes, and report the times.
package field
