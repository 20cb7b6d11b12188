module github.com/instep-netcode/instep/physics/compare

go 1.26.0

require (
	github.com/ByteArena/box2d v1.0.2
	github.com/instep-netcode/instep v0.0.0
)

require (
	github.com/klauspost/cpuid/v2 v2.2.10 // indirect
	github.com/pmezard/go-difflib v1.0.0 // indirect
	github.com/shopspring/decimal v1.6.0 // indirect
	github.com/zeebo/xxh3 v1.1.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/instep-netcode/instep => ../..
