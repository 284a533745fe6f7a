//go:build !amd64

package simd

func native() []Kernels { return nil }

func differVectors([]Short, []float32, []float32) int  { return 0 }
func advanceVectors([]float32, []float32, []Short) int { return 0 }
