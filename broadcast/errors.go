package broadcast

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/instep-netcode/instep/internal/server/broadcastwire"
)

// Why a broadcast cannot be published or watched, for use with errors.Is. The errors
// that wrap these give the details.
var (
	ErrNotFound  = errors.New("broadcast: not found")
	ErrTaken     = errors.New("broadcast: the name is taken")
	ErrForbidden = errors.New("broadcast: not allowed")     // by the token, the page's origin, or a later publisher
	ErrRefused   = errors.New("broadcast: refused")         // the server hosts none, or does not accept the request
	ErrBusy      = errors.New("broadcast: over a quota")    // worth trying again
	ErrOffline   = errors.New("broadcast: cannot connect")  // worth trying again
	ErrDamaged   = errors.New("broadcast: the data is bad") // it is not a replay, or breaks a limit
)

// errAbandoned says that no more pieces will come.
var errAbandoned = errors.New("broadcast: the publisher has stopped")

var errorsByCode = map[broadcastwire.Code]error{
	broadcastwire.NotFound:    ErrNotFound,
	broadcastwire.Taken:       ErrTaken,
	broadcastwire.Forbidden:   ErrForbidden,
	broadcastwire.OverQuota:   ErrBusy,
	broadcastwire.Unavailable: ErrOffline,
	broadcastwire.Abandoned:   errAbandoned,
}

// errorOf returns a server's refusal as an error that is safe to print.
func errorOf(refusal broadcastwire.Refusal) error {
	kind, known := errorsByCode[refusal.Code]
	if !known {
		kind = ErrRefused
	}
	printable := func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}
	return fmt.Errorf("%w: %.400s", kind, strings.Map(printable, refusal.Message))
}

// passing reports whether a request that failed is worth making again.
func passing(err error) bool { return errors.Is(err, ErrOffline) || errors.Is(err, ErrBusy) }
