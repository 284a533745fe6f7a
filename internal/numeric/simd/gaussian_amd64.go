package simd

func (avx2) Exp(values []float32) { expAVX2(values) }

// A gaussianKernel sums for as many targets as a vector holds, from the one whose first coordinate it is given.
type gaussianKernel func(targets *float32, sources *[3]float32, n int)

var gaussianKernels = [...]gaussianKernel{1: gaussian1AVX2, gaussian2AVX2, gaussian3AVX2}

func (avx2) SumGaussians(l *GaussianTargets, dims int, sources []GaussianSource) {
	gaussianKernels[dims].sumBatch(l, dims, sources, Lanes)
}

func (k gaussianKernel) sumBatch(l *GaussianTargets, dims int, sources []GaussianSource, lanes int) {
	if len(sources) == 0 {
		portable{}.SumGaussians(l, dims, sources)
		return
	}
	l.Force = [3][GaussianBatch]float32{}
	for first := 0; first < GaussianBatch; first += lanes {
		k(&l.At[0][first], &sources[0].At, len(sources))
	}
}

var (
	pullKernels           = [...]func(dst, y, own []float32, ends []uint32, groups *[8]uint32){1: pull1AVX2, pull2AVX2, pull3AVX2}
	backgroundPullKernels = [...]func(dst, y, own []float32, ends []uint32, groups *[8]uint32, offset float32) float32{
		1: backgroundPull1AVX2, backgroundPull2AVX2, backgroundPull3AVX2,
	}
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
	return backgroundPullKernels[dims](sums, y, own, t.Ends, groups, offset)
}
