package replay

import (
	"errors"
	"fmt"
)

// Why a file cannot be read or played, for use with errors.Is. The errors that
// wrap these give the details.
var (
	ErrEmpty       = errors.New("replay: the file is empty")
	ErrForeign     = errors.New("replay: wrong kind of file")
	ErrNewerFormat = errors.New("replay: the file is in a newer format")
	ErrIncomplete  = errors.New("replay: the file is incomplete")
	ErrDamaged     = errors.New("replay: the file is damaged")
	ErrOtherGame   = errors.New("replay: recorded by another game")
	ErrLayout      = errors.New("replay: the game's types have changed since the recording")
	ErrVersion     = errors.New("replay: recorded by another version of the game")
)

func damaged(offset int64, cause error) error {
	return fmt.Errorf("%w at byte %d: %w", ErrDamaged, offset, cause)
}

// tooMany is the error for a count or size above its limit.
func tooMany[N int | int64 | uint64](what string, n, limit N) error {
	return fmt.Errorf("%s is %d, over the limit of %d", what, n, limit)
}
