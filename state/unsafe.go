package state

import (
	"reflect"
	"unsafe"
)

// addr is the address of a value whose type a plan knows. This file holds every
// use of package unsafe; reference_test.go does the same work without it.
//
// Memory that holds pointers is written only through its own type (a header, an
// addr, a string or a reflect.Value), never as bytes, so the collector sees each write.
type addr struct{ p unsafe.Pointer }

// header is the layout of a slice.
type header struct {
	data     addr
	len, cap int
}

// iface is the layout of an interface. Its data is the value itself if that is
// one pointer, and otherwise points to a box that holds the value.
type iface struct{ typ, data addr }

// nowhere is the data of a slice that is empty but not nil.
var nowhere = addrOf(new(uint64))

func addrOf[T any](p *T) addr { return addr{unsafe.Pointer(p)} }

// target returns what a pointer points to.
func target(pointer reflect.Value) addr { return addr{pointer.UnsafePointer()} }

func (a addr) isNil() bool { return a.p == nil }

// number is for comparing addresses. It keeps nothing alive.
func (a addr) number() uintptr { return uintptr(a.p) }

// add must stay inside the allocation: one past its end is outside.
func (a addr) add(n int) addr { return addr{unsafe.Add(a.p, n)} }

func (a addr) bytes(n int) []byte { return unsafe.Slice((*byte)(a.p), n) }

func (a addr) slice() *header { return (*header)(a.p) }

func (a addr) link() *addr { return (*addr)(a.p) }

func (a addr) iface() *iface { return (*iface)(a.p) }

func (a addr) book() *book { return (*book)(a.p) }

func (a addr) string() *string { return (*string)(a.p) }

// pointer returns a as a *t, which is usable even if it is an unexported field.
func (a addr) pointer(t reflect.Type) reflect.Value { return reflect.NewAt(t, a.p) }

func (a addr) value(t reflect.Type) reflect.Value { return a.pointer(t).Elem() }

// chunk is a byte array, which unlike an integer may lie at any address.
type chunk interface {
	[1]byte | [2]byte | [4]byte | [8]byte | [16]byte
}

// move copies the T at offset.
func move[T chunk](dst, src addr, offset int) {
	*(*T)(unsafe.Add(dst.p, offset)) = *(*T)(unsafe.Add(src.p, offset))
}
