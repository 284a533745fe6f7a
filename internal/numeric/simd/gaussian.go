package simd

import "math"

// A GaussianSource is a source of the Gaussian 2^(Height - d²).
type GaussianSource struct {
	At     [3]float32
	Height float32
	// Row tells whose it is. A row does not feel its own sources.
	Row uint32
}

// GaussianBatch is the number of points that SumGaussians sums for at once.
const GaussianBatch = 2 * Lanes

// GaussianTargets are a batch of points, axis by axis, with the sums that SumGaussians finds for them.
type GaussianTargets struct {
	At    [3][GaussianBatch]float32
	Row   [GaussianBatch]uint32
	Shift [GaussianBatch]float32

	Force   [3][GaussianBatch]float32
	Z, Peak [GaussianBatch]float32
}

// GaussianKernels are the loops of the methods whose map has a Gaussian kernel.
// Their powers of two are exact to 4 parts in a million, and never denormal.
type GaussianKernels interface {
	// SumGaussians sums over the sources of other rows, on the first dims axes. With x = Height - d² and
	// w = 2^max(x + Shift, -80), it sets Peak to the largest x, Z to Σ w and Force to Σ w (y - At).
	// Those two are undefined if Peak + Shift is over 80.
	SumGaussians(l *GaussianTargets, dims int, sources []GaussianSource)
	// Exp sets each value x, which is at most 0, to e^x or else to 2^-60, whichever is more.
	// There is a whole number of vectors of them.
	Exp(values []float32)
	// Pull is Attract with every edge's p as its whole factor.
	Pull(dst, y []float32, dims int, t *Tile)
	// BackgroundPull is Pull with each p divided by 1 + 2^(log₂e × d² + offset), whose power is kept within ±60.
	// It returns the sum of those quotients.
	BackgroundPull(dst, y []float32, dims int, t *Tile, offset float32) float32
}

// exp2 returns 2^x for x within ±126.
func exp2(x float32) float32 {
	// Adding 1.5 × 2^23 rounds to an integer and leaves it in the low bits.
	const shifter, l = 3 << 22, math.Ln2
	shifted := x + shifter
	f := x - (shifted - shifter)
	series := 1 + f*(l+f*(l*l/2+f*(l*l*l/6+f*(l*l*l*l/24+f*(l*l*l*l*l/120)))))
	return math.Float32frombits(math.Float32bits(series) + math.Float32bits(shifted)<<23)
}

func (portable) Exp(values []float32) {
	for i, x := range values {
		values[i] = exp2(max(x*math.Log2E, -60))
	}
}

func (portable) SumGaussians(l *GaussianTargets, dims int, sources []GaussianSource) {
	for i := range GaussianBatch {
		var fx, fy, fz, sum float32
		x, y, z, peak := l.At[0][i], l.At[1][i], l.At[2][i], float32(-math.MaxFloat32)
		for j := range sources {
			b := &sources[j]
			if b.Row == l.Row[i] {
				continue
			}
			var dy, dz float32
			dx := x - b.At[0]
			if dims > 1 {
				dy = y - b.At[1]
			}
			if dims > 2 {
				dz = z - b.At[2]
			}
			power := float32(b.Height - dx*dx - dy*dy - dz*dz)
			if power > peak {
				peak = power
			}
			w := float32(1.0 / (1 << 80))
			power += l.Shift[i]
			if power > -80 {
				w = exp2(power)
			}
			fx, fy, fz, sum = fx+w*dx, fy+w*dy, fz+w*dz, sum+w
		}
		l.Force[0][i], l.Force[1][i], l.Force[2][i], l.Z[i], l.Peak[i] = fx, fy, fz, sum, peak
	}
}

func (portable) Pull(dst, y []float32, dims int, t *Tile) { t.pull(dst, y, dims, false, 0) }

func (portable) BackgroundPull(dst, y []float32, dims int, t *Tile, offset float32) float32 {
	return t.pull(dst, y, dims, true, offset)
}

func (t *Tile) pull(dst, y []float32, dims int, withBackground bool, offset float32) (total float32) {
	start := uint32(0)
	for i, end := range t.Ends {
		var (
			d, sum [3]float32
			held   float32
		)
		own, groups := y[dims*(t.First+i):][:dims], t.Groups[start:end]
		for g := range groups {
			for e, j := range &groups[g].Columns {
				for axis, v := range own {
					d[axis] = v - y[dims*int(j)+axis]
				}
				p := groups[g].Weights[e].Value()
				if withBackground {
					p /= 1 + exp2(min(max(math.Log2E*(d[0]*d[0]+d[1]*d[1]+d[2]*d[2])+offset, -60), 60))
				}
				sum[0], sum[1], sum[2], held = sum[0]+p*d[0], sum[1]+p*d[1], sum[2]+p*d[2], held+p
			}
		}
		copy(dst[dims*i:][:dims], sum[:])
		start, total = end, total+held
	}
	return total
}

// Deposit is Spread with a charge for each point.
func (g *Grid) Deposit(points, charges []float32) {
	frame := g.frame()
	for i, charge := range charges {
		g.deposit(&frame, points[2*i:], charge)
	}
}

// Read sets dst to the value at each point, which Interpolate gives only the sum of.
func (g *Grid) Read(dst, points []float32) {
	frame := g.frame()
	for i := range dst {
		x, tx := locate(&frame, 0, points[2*i])
		y, ty := locate(&frame, 1, points[2*i+1])
		dst[i] = g.across(y*g.Width+x, spline(tx)).dot(spline(ty))
	}
}
