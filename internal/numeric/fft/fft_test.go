package fft

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

func TestSizeIsTheNextProductOfTwosAndThrees(t *testing.T) {
	want := 0
	for n := 2048; n > 0; n-- {
		if 2048*729%n == 0 {
			want = n
		}
		if got := Size(n); got != want {
			t.Fatalf("Size(%d) = %d, want %d", n, got, want)
		}
	}
}

// rough is a kernel with weight at every frequency, and unlike itself along the two axes.
func rough(width, height int) Kernel {
	return Kernel{width, height,
		func(dx, dy int) float32 { return float32(math.Sin(float64(1 + dx*dx + 3*dy*dy + dx*dy))) },
		func(float64) float64 { return 1 }}
}

func noise(n int) []float32 {
	rng, grid := rand.New(rand.NewPCG(1, uint64(n))), make([]float32, n)
	for i := range grid {
		grid[i] = float32(rng.NormFloat64())
	}
	return grid
}

func fold(offset, period int) int {
	offset = (offset + period) % period
	return min(offset, period-offset)
}

func TestConvolveMatchesTheDirectSum(t *testing.T) {
	// The periods, then the grid. They have fours alone, fours and a two, threes alone and mixtures,
	// on each axis, both within and past the size that stays in cache.
	shapes := [][4]int{
		{16, 1, 16, 1}, {16, 2, 16, 2}, {18, 3, 16, 3}, {16, 16, 16, 16}, {32, 8, 32, 5}, {27, 9, 16, 9}, {81, 27, 48, 13},
		{48, 18, 32, 7}, {72, 96, 32, 40}, {324, 4, 160, 3}, {1024, 6, 512, 2}, {512, 3, 496, 3}, {729, 2, 368, 1}, {864, 4, 432, 2},
		{16, 1024, 16, 50}, {18, 512, 16, 41}, {16, 729, 16, 30}, {24, 1152, 16, 60}, {MaxSize, 2, 32, 2}, {16, MaxSize, 16, 3},
	}
	for _, kernels := range simd.Available() {
		c := NewConvolver(kernels, par.NewPool(3))
		for _, s := range shapes {
			if testing.Short() && s[0]*s[1] > 1e5 {
				continue
			}
			k, width, grid := rough(s[0], s[1]), s[2], noise(s[2]*s[3])
			got := slices.Clone(grid)
			c.SetKernel(k)
			c.Convolve(got, width)
			for i := 0; i < len(grid); i += 7 {
				want := 0.0
				for j, v := range grid {
					want += float64(v) * float64(k.At(fold(i%width-j%width, k.Width), fold(i/width-j/width, k.Height)))
				}
				if !(math.Abs(float64(got[i])-want) < 2e-6*math.Sqrt(float64(len(grid)))) {
					t.Fatalf("%s %v: node %d is %v, want %v", kernels.Name(), s, i, got[i], want)
				}
			}

			fresh := NewConvolver(kernels, par.NewPool(1))
			fresh.SetKernel(k)
			fresh.Convolve(grid, width)
			if !slices.Equal(grid, got) {
				t.Errorf("%s %v: the result depends on the threads or on earlier grids", kernels.Name(), s)
			}
		}
	}
}

func TestFilterActsOnEachAxis(t *testing.T) {
	const width, height = 32, 18
	c, grid := NewConvolver(simd.Portable, par.NewPool(1)), make([]float32, width*height)
	c.SetKernel(Kernel{width, height,
		func(dx, dy int) float32 { return float32(simd.Bit(dx+dy == 0)) },
		func(f float64) float64 { return 3 + 2*math.Cos(2*math.Pi*f) }})
	grid[0] = 1
	c.Convolve(grid, width)
	taps := map[int]float32{0: 3, 1: 1}
	for i, got := range grid {
		if want := taps[fold(i%width, width)] * taps[fold(i/width, height)]; !(simd.Abs(got-want) < 1e-5) {
			t.Fatalf("node %d is %v, want %v", i, got, want)
		}
	}
}

func BenchmarkConvolve(b *testing.B) {
	for _, kernels := range simd.Available() {
		for _, period := range []int{864, 1024} {
			b.Run(fmt.Sprint(kernels.Name(), "/", period), func(b *testing.B) {
				c, grid := NewConvolver(kernels, par.NewPool(1)), make([]float32, period*period/4)
				c.SetKernel(rough(period, period))
				for b.Loop() {
					c.Convolve(grid, period/2)
				}
			})
		}
	}
}
