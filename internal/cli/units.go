package cli

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

var errRange = errors.New("out of range")

// A size is a flag such as 500MB. Its bytes are nil until it is given.
type size struct{ bytes *int64 }

func (s *size) or(usual int64) int64 { return *cmp.Or(s.bytes, &usual) }

func (s *size) Type() string { return "size" }

func (s *size) String() string {
	if s.bytes == nil {
		return ""
	}
	return strconv.FormatInt(*s.bytes, 10)
}

func (s *size) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	s.bytes = new(int64(bytes))
	if bytes > math.MaxInt64 {
		return errRange
	}
	return err
}

// An age is a flag such as 12h or 30d. Its duration is nil until it is given.
type age struct{ duration *time.Duration }

func (a *age) Type() string { return "age" }

func (a *age) String() string {
	if a.duration == nil {
		return ""
	}
	return a.duration.String()
}

func (a *age) Set(text string) error {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return err
		}
		text = strconv.FormatFloat(24*days, 'f', -1, 64) + "h"
	}
	duration, err := time.ParseDuration(text)
	a.duration = &duration
	if duration < 0 {
		return errRange
	}
	return err
}
