package main

var file *os.File

type Fleet struct {
	Coins int64
	Ships []struct{ Fuel int32 }
}
