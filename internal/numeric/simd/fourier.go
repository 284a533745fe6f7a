package simd

// A Complex is one element of each of Lanes independent sequences: real parts, then imaginary.
type Complex [2 * Lanes]float32

// A Twiddle is a root of unity.
type Twiddle struct{ Re, Im float32 }

// FourierKernels are the loops of the FFT.
type FourierKernels interface {
	// Forward does one decimation-in-frequency pass of radix 2, 3 or 4 on each run of radix × m
	// elements, in place. Output r of butterfly j is multiplied by twiddles[j*(radix-1)+r-1].
	// The first butterfly's twiddles must be 1.
	Forward(data []Complex, radix, m int, twiddles []Twiddle)
	// Inverse undoes Forward, up to a factor of radix.
	Inverse(data []Complex, radix, m int, twiddles []Twiddle)
	// Multiply scales data[i] by the Lanes real factors from factors[i*Lanes].
	Multiply(data []Complex, factors []float32)
	// Untangle takes the spectrum of a + ib, for real a and b. Given where frequencies k and -k lie
	// in it, it sets dst[2i] and dst[2i+1] to twice the spectra of a and b at the i-th k.
	Untangle(dst, spectrum []Complex, places [][2]uint16)
	// Tangle undoes Untangle, up to a factor of 2.
	Tangle(spectrum, src []Complex, places [][2]uint16)
	// Transpose swaps elements and lanes: lane j of dst[i*dstStep] is lane i of src[j*srcStep].
	Transpose(dst []Complex, dstStep int, src []Complex, srcStep int)
}

const sin60 = 0.8660254037844386

func (portable) Forward(data []Complex, radix, m int, twiddles []Twiddle) {
	for ; len(data) > 0; data = data[radix*m:] {
		for j := range m {
			butterfly(data[j:], radix, m, 0, Lanes)
			for r := 1; r < radix && j > 0; r++ {
				t := twiddles[j*(radix-1)+r-1]
				data[j+r*m].rotate(t.Re, t.Im)
			}
		}
	}
}

func (portable) Inverse(data []Complex, radix, m int, twiddles []Twiddle) {
	for ; len(data) > 0; data = data[radix*m:] {
		for j := range m {
			for r := 1; r < radix && j > 0; r++ {
				t := twiddles[j*(radix-1)+r-1]
				data[j+r*m].rotate(t.Re, -t.Im)
			}
			// Swapping real and imaginary parts turns a transform into its inverse.
			butterfly(data[j:], radix, m, Lanes, 0)
		}
	}
}

func (c *Complex) rotate(re, im float32) {
	for l := range Lanes {
		c[l], c[Lanes+l] = c[l]*re-c[Lanes+l]*im, c[l]*im+c[Lanes+l]*re
	}
}

// butterfly transforms radix elements that lie m apart, whose parts start at lanes re and im.
func butterfly(data []Complex, radix, m, re, im int) {
	a, b := &data[0], &data[m]
	switch radix {
	case 2:
		for l := range a {
			a[l], b[l] = a[l]+b[l], a[l]-b[l]
		}
	case 3:
		c := &data[2*m]
		for l := range Lanes {
			r, i := (re+l)&15, (im+l)&15 // the masks remove bounds checks
			sr, si := b[r]+c[r], b[i]+c[i]
			dr, di := sin60*(b[r]-c[r]), sin60*(b[i]-c[i])
			mr, mi := a[r]-0.5*sr, a[i]-0.5*si
			a[r], a[i] = a[r]+sr, a[i]+si
			b[r], b[i], c[r], c[i] = mr+di, mi-dr, mr-di, mi+dr
		}
	case 4:
		c, d := &data[2*m], &data[3*m]
		for l := range Lanes {
			r, i := (re+l)&15, (im+l)&15
			pr, pi, qr, qi := a[r]+c[r], a[i]+c[i], a[r]-c[r], a[i]-c[i]
			sr, si, dr, di := b[r]+d[r], b[i]+d[i], b[r]-d[r], b[i]-d[i]
			a[r], a[i], c[r], c[i] = pr+sr, pi+si, pr-sr, pi-si
			b[r], b[i], d[r], d[i] = qr+di, qi-dr, qr-di, qi+dr
		}
	}
}

func (portable) Multiply(data []Complex, factors []float32) {
	for i := range data {
		c := &data[i]
		for l, f := range (*[Lanes]float32)(factors[i*Lanes:]) {
			c[l], c[Lanes+l] = c[l]*f, c[Lanes+l]*f
		}
	}
}

func (portable) Untangle(dst, spectrum []Complex, places [][2]uint16) {
	for k, place := range places {
		z, w, a, b := &spectrum[place[0]], &spectrum[place[1]], &dst[2*k], &dst[2*k+1]
		for r := range Lanes {
			i := Lanes + r
			a[r], a[i], b[r], b[i] = z[r]+w[r], z[i]-w[i], z[i]+w[i], w[r]-z[r]
		}
	}
}

func (portable) Tangle(spectrum, src []Complex, places [][2]uint16) {
	for k, place := range places {
		z, w, a, b := &spectrum[place[0]], &spectrum[place[1]], &src[2*k], &src[2*k+1]
		for r := range Lanes {
			i := Lanes + r
			z[r], z[i], w[r], w[i] = a[r]-b[i], a[i]+b[r], a[r]+b[i], b[r]-a[i]
		}
	}
}

func (portable) Transpose(dst []Complex, dstStep int, src []Complex, srcStep int) {
	for i := range Lanes {
		to := &dst[i*dstStep]
		for j := range Lanes {
			from := &src[j*srcStep]
			to[j], to[Lanes+j] = from[i], from[Lanes+i]
		}
	}
}
