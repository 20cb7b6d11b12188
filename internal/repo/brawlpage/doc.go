// Package brawlpage tests examples/brawl in Chromium. The test is here, beside the tools
// for browsers, and runs only with the flag -brawl, because it compiles Ebitengine.
package brawlpage
