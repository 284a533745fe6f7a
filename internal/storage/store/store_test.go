package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
)

// TestConformance holds every kind of store to the contract of the interface.
func TestConformance(t *testing.T) {
	kinds := map[string]func(*testing.T) string{
		"folder":  (*testing.T).TempDir,
		"fake":    func(t *testing.T) string { return fakeS3(t, nil) },
		"ceph":    func(t *testing.T) string { return fakeS3(t, olderCeph) },
		"service": func(t *testing.T) string { return services.S3(t) },
	}
	checks := map[string]func(*testing.T, store.Store){
		"round trip": roundTrip, "missing": missing, "ranges": ranges, "listing": listing,
		"bad names": badNames, "racing puts": racingPuts, "cancelled": cancelled,
		"conditions": conditions, "racing creates": racingCreates, "racing swaps": racingSwaps,
	}
	for kind, location := range kinds {
		for name, check := range checks {
			t.Run(kind+"/"+name, func(t *testing.T) { check(t, open(t, location(t))) })
		}
	}
}

func open(t *testing.T, location string) store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), location)
	must(t, err)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func names(t *testing.T, s store.Store, prefix string) string {
	t.Helper()
	objects, err := s.List(t.Context(), prefix)
	must(t, err)
	var names []string
	for _, object := range objects {
		names = append(names, object.Name)
	}
	return strings.Join(names, " ")
}

func roundTrip(t *testing.T, s store.Store) {
	const name = "a b/ü+%20=.arrow"
	for _, want := range [][]byte{[]byte("first"), {}, bytes.Repeat([]byte("0123456"), 300_000)} {
		must(t, s.Put(t.Context(), name, want))
		scribbled, _ := s.Get(t.Context(), name)
		clear(scribbled)
		got, err := s.Get(t.Context(), name)
		if err != nil || !bytes.Equal(got, want) || cap(got) != len(want) {
			t.Fatalf("got %d bytes in room for %d, %v; want %d", len(got), cap(got), err, len(want))
		}
		objects, err := s.List(t.Context(), "")
		must(t, err)
		if len(objects) != 1 || objects[0].Name != name || objects[0].Size != int64(len(want)) ||
			time.Since(objects[0].Modified).Abs() > time.Hour {
			t.Fatalf("listed %+v", objects)
		}
	}
}

func missing(t *testing.T, s store.Store) {
	must(t, s.Put(t.Context(), "dir/kept", []byte("x")))
	must(t, s.Put(t.Context(), "dir/deleted", []byte("x")))
	must(t, s.Delete(t.Context(), "dir/deleted"))
	for _, name := range []string{"never", "dir/deleted", "dir", "dir/kept/below"} {
		_, whole := s.Get(t.Context(), name)
		_, part := s.GetRange(t.Context(), name, 3, 0)
		if !errors.Is(whole, store.ErrNotFound) || !errors.Is(part, store.ErrNotFound) {
			t.Errorf("%s: got %v and %v, want ErrNotFound", name, whole, part)
		}
		must(t, s.Delete(t.Context(), name))
	}
	if got := names(t, s, ""); got != "dir/kept" {
		t.Errorf("left %q", got)
	}
}

func ranges(t *testing.T, s store.Store) {
	must(t, s.Put(t.Context(), "digits", []byte("0123456789")))
	must(t, s.Put(t.Context(), "empty", nil))
	for _, c := range []struct {
		name           string
		offset, length int64
		want           string
	}{
		{"digits", 0, 1, "0"}, {"digits", 2, 3, "234"}, {"digits", 0, 0, ""}, {"digits", 4, 0, ""},
		{"digits", 8, 5, "89"}, {"digits", 10, 1, ""}, {"digits", 99, 5, ""}, {"empty", 0, 4, ""},
		{"digits", 7, math.MaxInt64, "789"}, {"digits", math.MaxInt64, math.MaxInt64, ""},
	} {
		if got, err := s.GetRange(t.Context(), c.name, c.offset, c.length); err != nil || string(got) != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
	if _, err := s.GetRange(t.Context(), "digits", -1, 2); err == nil {
		t.Error("a negative offset was accepted")
	}
}

func listing(t *testing.T, s store.Store) {
	for _, name := range []string{"b", "a/x/2", "a/x/1", "a.txt", "ab/c", "a/y"} {
		must(t, s.Put(t.Context(), name, []byte(name)))
	}
	for prefix, want := range map[string]string{
		"": "a.txt a/x/1 a/x/2 a/y ab/c b", "a": "a.txt a/x/1 a/x/2 a/y ab/c", "a/": "a/x/1 a/x/2 a/y",
		"a/x": "a/x/1 a/x/2", "a/x/1": "a/x/1", "c": "", "c/d/": "", "b/": "",
	} {
		if got := names(t, s, prefix); got != want {
			t.Errorf("prefix %q: got %q, want %q", prefix, got, want)
		}
	}
}

// everything returns the error of each operation on name.
func everything(ctx context.Context, s store.Store, name string) []error {
	_, get := s.Get(ctx, name)
	_, getRange := s.GetRange(ctx, name, 0, 1)
	_, list := s.List(ctx, name+"/")
	return []error{get, getRange, list, s.Put(ctx, name, nil), s.Delete(ctx, name), s.Create(ctx, name, nil), s.Swap(ctx, name, nil, nil)}
}

func badNames(t *testing.T, s store.Store) {
	for _, name := range []string{"", ".", "..", "../x", "a/../x", "/x", "a//b", "a/", `a\b`, "c:x", "a\x00", store.TempPrefix + "x"} {
		for i, err := range everything(t.Context(), s, name) {
			if err == nil || !strings.Contains(err.Error(), "object name") {
				t.Errorf("%q, operation %d: got %v", name, i, err)
			}
		}
	}
}

func cancelled(t *testing.T, s store.Store) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for i, err := range everything(ctx, s, "x") {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("operation %d: got %v", i, err)
		}
	}
}

func racingPuts(t *testing.T, s store.Store) {
	var versions []string
	for i := range 4 {
		versions = append(versions, strings.Repeat(fmt.Sprint(i), 50_000+i))
	}
	var group sync.WaitGroup
	for _, version := range versions {
		group.Go(func() {
			for range 5 {
				put := s.Put(t.Context(), "one/name", []byte(version))
				got, get := s.Get(t.Context(), "one/name")
				if put != nil || get != nil || !slices.Contains(versions, string(got)) {
					t.Errorf("read %d bytes that nobody wrote (%v, %v)", len(got), put, get)
				}
			}
		})
	}
	group.Wait()
}

func TestMeterCountsBytesAndRequests(t *testing.T) {
	inner := open(t, t.TempDir())
	meter := store.NewMeter(inner)
	must(t, meter.Put(t.Context(), "x", []byte("12345")))
	everything(t.Context(), meter, "x")
	if meter.Put(t.Context(), "..", []byte("refused")) == nil {
		t.Error("the meter hid an error")
	}
	if got, want := meter.Traffic(), (store.Traffic{Bytes: 5 + 5 + 1, Requests: 9}); got != want || meter.String() != inner.String() {
		t.Errorf("%s: got %+v, want %+v", meter, got, want)
	}
}
