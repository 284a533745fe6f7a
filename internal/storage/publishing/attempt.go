package publishing

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/sneq/sneq/internal/storage/store"
)

const (
	attemptFolder = "attempts/"
	// An unnamed run is a retry only for retryWindow, so that tomorrow's is not taken for one.
	retryWindow = 12 * time.Hour
	// attemptLife is when a run that never finished is forgotten.
	attemptLife = 7 * 24 * time.Hour
)

var attemptName = regexp.MustCompile(`^` + attemptFolder + `[0-9a-f]{32}\.json$`)

// A Run says what is being attempted, and when.
type Run struct {
	// ID is the name that all of a run's attempts share, or empty.
	ID string
	// Command tells apart the runs that have no ID.
	Command string
	// Now is in the time zone of the dates. Date, if set, is used in place of its own.
	Now  time.Time
	Date string
}

// An Attempt is what a run's first attempt settled, for its retries to keep.
type Attempt struct {
	Format int       `json:"format"`
	Date   string    `json:"date"`
	Began  time.Time `json:"began"`
	// Start is the result that was then the latest, if there was one.
	Start *Result `json:"start,omitempty"`
	// Retry is set for all but the first attempt.
	Retry bool `json:"-"`

	name string
	// replaced is the folder that the pointer named before this run moved it.
	replaced string
}

// Begin returns the run's unfinished attempt, or else records a new one that starts from a result, or nil.
func Begin(ctx context.Context, s store.Store, run Run, start *Result) (*Attempt, error) {
	identity, window := []string{run.ID, "", run.Date}, attemptLife
	if run.ID == "" {
		identity[1], window = run.Command, retryWindow
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", identity))
	name := fmt.Sprintf("%s%x.json", attemptFolder, sum[:16])
	unfinished, err := attempts(ctx, s, run.Now)
	if err != nil {
		return nil, err
	}
	for _, a := range unfinished {
		if a.name == name && run.Now.Sub(a.Began) < window {
			a.Retry = true
			return a, nil
		}
	}
	a := &Attempt{Format: Format, Date: run.Date, Began: run.Now, Start: start, name: name}
	if a.Date == "" {
		a.Date = run.Now.Format(time.DateOnly)
	}
	text, err := encode(a)
	if err != nil {
		return nil, err
	}
	return a, s.Put(ctx, name, text)
}

// End says that the run will have no retry.
func (a *Attempt) End(ctx context.Context, s store.Store) error { return s.Delete(ctx, a.name) }

// attempts returns those that may yet be retried, and deletes the rest.
func attempts(ctx context.Context, s store.Store, now time.Time) (unfinished []*Attempt, err error) {
	objects, err := s.List(ctx, attemptFolder)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if !attemptName.MatchString(object.Name) || object.Size > mostRecordBytes {
			continue
		}
		a := &Attempt{name: object.Name}
		switch text, err := s.Get(ctx, a.name); {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return nil, err
		case !a.decode(text):
		case now.Sub(a.Began) < attemptLife:
			unfinished = append(unfinished, a)
		default:
			if err := a.End(ctx, s); err != nil {
				return nil, err
			}
		}
	}
	return unfinished, nil
}

// decode reports whether text is an attempt that sneq wrote.
func (a *Attempt) decode(text []byte) bool {
	exact := struct {
		*Attempt
		Start rawJSON `json:"start,omitempty"`
	}{Attempt: a}
	return decodesExactly(text, &exact) && a.Format == Format && json.Unmarshal(text, a) == nil
}
