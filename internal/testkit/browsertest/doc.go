// Package browsertest runs tests against Chromium without letting it near a real
// network: the test process, its servers and the browser share a network
// namespace that has no way out. A package that uses it declares
//
//	func TestMain(m *testing.M) { browsertest.Main(m) }
package browsertest
