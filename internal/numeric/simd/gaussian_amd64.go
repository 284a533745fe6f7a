package simd

func (avx2) Exp(values []float32) { expAVX2(values) }

// A ringKernel sums for as many listeners as a vector holds, from the one whose first coordinate it is given.
type ringKernel func(listeners *float32, bells *[3]float32, n int)

var ringKernels = [...]ringKernel{1: ring1AVX2, ring2AVX2, ring3AVX2}

func (avx2) SumGaussians(l *GaussianTargets, dims int, bells []GaussianSource) {
	ringKernels[dims].ring(l, dims, bells, Lanes)
}

func (k ringKernel) ring(l *GaussianTargets, dims int, bells []GaussianSource, lanes int) {
	if len(bells) == 0 {
		portable{}.SumGaussians(l, dims, bells)
		return
	}
	l.Force = [3][GaussianBatch]float32{}
	for first := 0; first < GaussianBatch; first += lanes {
		k(&l.At[0][first], &bells[0].At, len(bells))
	}
}

var (
	pullKernels   = [...]func(dst, y, own []float32, ends []uint32, groups *[8]uint32){1: pull1AVX2, pull2AVX2, pull3AVX2}
	tetherKernels = [...]func(dst, y, own []float32, ends []uint32, groups *[8]uint32, offset float32) float32{1: tether1AVX2, tether2AVX2, tether3AVX2}
)

func (avx2) Pull(dst, y []float32, dims int, t *Tile) {
	if len(t.Ends) > 0 {
		sums, own, groups := t.parts(dst, y, dims)
		pullKernels[dims](sums, y, own, t.Ends, groups)
	}
}

func (avx2) BackgroundPull(dst, y []float32, dims int, t *Tile, offset float32) float32 {
	if len(t.Ends) == 0 {
		return 0
	}
	sums, own, groups := t.parts(dst, y, dims)
	return tetherKernels[dims](sums, y, own, t.Ends, groups, offset)
}
