package simd

// avx512 is the avx2 set with its busiest loops in AVX-512. It gives the same bytes, and so has the same name:
// workers with and without AVX-512 serve one job.
type avx512 struct{ avx2 }

func (avx512) Distances(dst []float32, queries *[Queries][]float32, panels []float32) {
	if m := panelRows(dst, queries, panels); m > 0 {
		distancesAVX512(dst, queries, panels, m)
	}
}

func (avx512) Products(dst []float32, queries *[Queries][]float32, panels []float32) {
	if m := panelRows(dst, queries, panels); m > 0 {
		productsAVX512(dst, queries, panels, m)
	}
}

func (k avx512) Keep(kept []float32, ids []uint32, values []float32, first uint32, limit float32) int {
	if len(values)%Panel != 0 {
		return k.avx2.Keep(kept, ids, values, first, limit)
	}
	return keepAVX512(kept[:len(values)], ids[:len(values)], values, first, limit)
}

func (avx512) Attract(dst, y []float32, dims int, t *Tile, floor float32) {
	kernel := attractKernels[dims]
	if dims == 2 {
		kernel = attract2AVX512
	}
	kernel.sum(dst, y, dims, t, floor)
}

var wideGaussianKernels = [...]gaussianKernel{1: gaussian1AVX512, gaussian2AVX512, gaussian3AVX512}

func (avx512) SumGaussians(l *GaussianTargets, dims int, sources []GaussianSource) {
	wideGaussianKernels[dims].sumBatch(l, dims, sources, GaussianBatch)
}
