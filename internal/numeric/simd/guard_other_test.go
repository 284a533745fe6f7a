//go:build !unix

package simd

func guarded[T any](_ *trial, n int) []T { return make([]T, n) }
