package spool

import (
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"
)

func TestGivesBackWhatWasWritten(t *testing.T) {
	var s Spool
	defer s.Close()
	for _, size := range []int{100, memoryBytes + 1<<17, 0, 5} {
		want := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(want)
		s.Reset()
		for part := range slices.Chunk(want, 70001) {
			if _, err := s.Write(part); err != nil {
				t.Fatal(err)
			}
		}
		r := io.NewSectionReader(&s, 0, s.Size())
		if got, err := io.ReadAll(r); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d bytes came back as %d others, with error %v", size, len(got), err)
		}
		last := want[max(0, size-100):]
		if err := iotest.TestReader(io.NewSectionReader(&s, int64(size-len(last)), int64(len(last))), last); err != nil {
			t.Error(err)
		}
	}
}
