package store

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sneq/sneq/internal/invalid"
)

// ErrNotFound matches, through errors.Is, the error from reading an object that does not exist.
var ErrNotFound = errors.New("no such object")

// ErrChanged matches the error from a Swap that found other contents than it expected, or none.
var ErrChanged = errors.New("another writer has changed it")

// Object describes one stored object.
type Object struct {
	Name     string
	Size     int64
	Modified time.Time
}

// Store is a set of named objects, safe for concurrent use. The bytes that it returns are the caller's to change.
type Store interface {
	// Put creates or replaces an object. Readers see all of data or none of it.
	Put(ctx context.Context, name string, data []byte) error
	// Create puts a small object if its name is free, and else fails with fs.ErrExist.
	// Of several callers at once, exactly one succeeds, even if their data is the same.
	Create(ctx context.Context, name string, data []byte) error
	// Swap replaces a small object if it still holds old, and else fails with ErrChanged.
	// A nil old expects no object. It is atomic against Create and Swap, but not against Put or Delete.
	Swap(ctx context.Context, name string, old, data []byte) error
	// Get returns a whole object, or ErrNotFound.
	Get(ctx context.Context, name string) ([]byte, error)
	// GetRange returns up to length bytes from offset, or ErrNotFound.
	// A range past the end gives the bytes that exist, perhaps none.
	GetRange(ctx context.Context, name string, offset, length int64) ([]byte, error)
	// List returns the objects at any depth whose names start with prefix, sorted by name.
	// The prefix may end in the middle of a name.
	List(ctx context.Context, prefix string) ([]Object, error)
	// Delete removes an object if it exists.
	Delete(ctx context.Context, name string) error
	// String returns the location, without secrets: an absolute path or s3://BUCKET/PREFIX.
	String() string
}

// Open opens the store at location: a folder, which it creates, or s3://BUCKET/PREFIX.
// A malformed location, a missing bucket and refused credentials match invalid.Err.
//
// S3's credentials, region and endpoint come from the AWS_* variables and shared files, as for Amazon's own tools.
// But an instance's or pod's role is used, and a metadata address contacted, only if SNEQ_S3_ROLE is true.
func Open(ctx context.Context, location string) (Store, error) {
	scheme, rest, isURL := strings.Cut(location, "://")
	switch {
	case isURL && strings.EqualFold(scheme, "s3"):
		return openS3(ctx, rest, defaultRetryPolicy)
	case isURL:
		return nil, invalid.Errorf("a store cannot be at a %s:// address; "+
			"give a folder or s3://BUCKET/PREFIX, and any S3 server's address in AWS_ENDPOINT_URL", scheme)
	case location == "" || strings.HasPrefix(location, "s3:"):
		return nil, invalid.Errorf("%q is not a store; give a folder or s3://BUCKET/PREFIX", location)
	}
	return openFolder(location)
}

// DefaultLocation returns the folder "sneq" in the user's cache folder.
func DefaultLocation() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", invalid.Errorf("there is no cache folder for the store (%w); name a folder with --store", err)
	}
	return filepath.Join(cache, "sneq"), nil
}

// failure names the operation and the object that err, which may be nil, is about.
func failure(s Store, verb, name string, err error) error {
	if err == nil {
		return nil
	}
	if full(err) {
		err = fmt.Errorf("the store is full (%w); make room, as with `sneq cache prune`, and the same command resumes", err)
	}
	return fmt.Errorf("%s %q in store %s: %w", verb, name, s, err)
}

// full reports whether err means that a disk or a quota has no room left.
func full(err error) bool {
	const windowsDiskFull = syscall.Errno(112)
	answer := answerIn(err)
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) ||
		runtime.GOOS == "windows" && errors.Is(err, windowsDiskFull) ||
		answer.StatusCode == http.StatusInsufficientStorage || strings.HasSuffix(answer.Code, "QuotaExceeded")
}

func sortByName(objects []Object) {
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Name, b.Name) })
}

// sleep waits for d, or returns ctx's error as soon as it has one.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
