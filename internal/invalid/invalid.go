// Package invalid marks errors that a retry cannot cure: bad input and bad options.
package invalid

import (
	"errors"
	"fmt"
)

// Err matches, through errors.Is, every error made by Errorf.
var Err = errors.New("bad input or options")

type marked struct{ error }

func (m marked) Unwrap() error      { return m.error }
func (marked) Is(target error) bool { return target == Err }

// Errorf is fmt.Errorf for a mistake in the user's input or options.
// The message says what was found, where, and what to do.
func Errorf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...)}
}
