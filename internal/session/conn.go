package session

import (
	"fmt"
	"reflect"

	"github.com/instep-netcode/instep"
	"github.com/instep-netcode/instep/transport"
)

// This file names the mistakes that a game can make with its Conn.

// checkConn refuses a nil pointer in a Conn, which is what a failed dial leaves behind.
func checkConn(conn transport.Conn) error {
	if v := reflect.ValueOf(conn); v.Kind() == reflect.Pointer && v.IsNil() {
		return fmt.Errorf("%w: the Conn is a nil %T; check the error of the call that returned it, or pass a plain nil to play offline", instep.ErrConfig, conn)
	}
	return nil
}
