//go:build unix

package simd

import (
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// guarded returns n zero values that end, or start, against a page that may not be touched.
func guarded[T any](tr *trial, n int) []T {
	page, size := os.Getpagesize(), n*int(unsafe.Sizeof(*new(T)))
	room := (size + page - 1) / page * page
	memory, err := unix.Mmap(-1, 0, room+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		tr.Fatal(err)
	}
	tr.Cleanup(func() { _ = unix.Munmap(memory) })
	if room > 0 {
		if err := unix.Mprotect(memory[page:][:room], unix.PROT_READ|unix.PROT_WRITE); err != nil {
			tr.Fatal(err)
		}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[page+Bit(tr.atEnd)*(room-size)])), n)
}

func TestGuardPagesCatchAnOverrun(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for offset, atEnd := range map[int]bool{-1: false, 5: true} {
		buffer := guarded[byte](&trial{T: t, atEnd: atEnd}, 5)
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("writing byte %d of 5 did not fault", offset)
				}
			}()
			*(*byte)(unsafe.Add(unsafe.Pointer(&buffer[0]), offset)) = 1
		}()
	}
}
