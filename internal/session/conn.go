package session

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport"
)

// This file names the mistakes that a game can make with its Conn.

var (
	errConnClosed = fmt.Errorf("instep: the Conn was closed under the session; Close the session first: %w", transport.ErrClosed)
	errConnInUse  = fmt.Errorf("%w: an earlier session is still being updated on this Conn; Close that first, or give each its own with transport.Split", instep.ErrConfig)
)

// CheckConn refuses a nil pointer in a Conn, which is what a failed dial leaves behind.
func CheckConn(conn transport.Conn) error {
	if isNilPointer(conn) {
		return fmt.Errorf("%w: the Conn is a nil %T; check the error of the call that returned it, or pass a plain nil to play offline", instep.ErrConfig, conn)
	}
	return nil
}

func isNilPointer(value any) bool {
	v := reflect.ValueOf(value)
	return v.Kind() == reflect.Pointer && v.IsNil()
}

// keepsConn reports whether the session can go on with its Conn, which reaches some
// peers, and fails it if not.
func (d *Driver) keepsConn(peers []transport.Peer) bool {
	// A closed Conn reaches nobody, and only Send tells that from an empty room.
	if len(peers) == 0 && !d.ended && errors.Is(d.conn.Send(0, nil), transport.ErrClosed) {
		d.Fail(errConnClosed)
	}
	if !d.Failed() && !d.tenancy.renew() {
		d.err = errConnInUse // without a goodbye, which the others would take for the earlier session's
	}
	return !d.Failed()
}
