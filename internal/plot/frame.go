package plot

import (
	"math"
	"slices"
)

type interval struct{ low, high float64 }

func emptyInterval() interval { return interval{math.Inf(1), math.Inf(-1)} }

func (r *interval) include(v float64) { r.low, r.high = min(r.low, v), max(r.high, v) }
func (r *interval) span() float64     { return r.high - r.low }
func (r *interval) middle() float64   { return (r.low + r.high) / 2 }

// A frame is a box in a map's own units, with an interval for each axis.
type frame []interval

func (f frame) contains(row []float32) bool {
	for axis, v := range row {
		if float64(v) < f[axis].low || float64(v) > f[axis].high {
			return false
		}
	}
	return true
}

// span is the length of the longest side.
func (f frame) span() float64 {
	span := 0.0
	for _, r := range f {
		span = max(span, r.span())
	}
	return span
}

// newFrame returns the smallest box around all rows but far outliers, and counts those.
// The box holds the backdrop and split rows' other images too, whose own outliers are not counted.
func newFrame(s Scatter) (f frame, outside int) {
	own := s.rows()
	if others, _ := s.splits(); len(s.Backdrop)+len(others.Y) > 0 {
		s.Y = slices.Concat(s.Y, s.Backdrop, others.Y)
	}
	f = make(frame, s.Dims)
	for axis := range f {
		f[axis] = emptyInterval()
	}
	limits := fence(s)
	for i := range s.rows() {
		if limits != nil && !limits.contains(s.row(i)) {
			if i < own {
				outside++
			}
			continue
		}
		for axis, v := range s.row(i) {
			f[axis].include(float64(v))
		}
	}
	return f, outside
}

// fence returns the box beyond which a row is a far outlier: the middle 99% of
// each axis, widened on every side by at least its own size. It returns nil
// where the rows have no bulk to be far from.
func fence(s Scatter) frame {
	const fewestRows = 8
	n := s.rows()
	if n < fewestRows {
		return nil
	}
	trim := max(1, n/200)
	bulk := make(frame, s.Dims)
	for axis := range bulk {
		bulk[axis] = interval{ranked(s, axis, trim), ranked(s, axis, n-1-trim)}
	}
	// A few rows say little about their spread, so they get a wider berth.
	reach := bulk.span() * (1 + 50/float64(n))
	if reach == 0 {
		return nil
	}
	for axis, r := range bulk {
		bulk[axis] = interval{r.low - reach, r.high + reach}
	}
	return bulk
}

// ranked returns the value at index rank of one axis in sorted order. It finds
// the value's bits 16 at a time by counting, in linear time and with no copy.
func ranked(s Scatter, axis, rank int) float64 {
	const sign = 1 << 31
	var found uint32
	counts := make([]int, 1<<16)
	for _, shift := range []int{16, 0} {
		clear(counts)
		for i := axis; i < len(s.Y); i += s.Dims {
			// These flips make the bits sort as the floats do.
			key := math.Float32bits(s.Y[i])
			key ^= uint32(int32(key)>>31) | sign
			if key>>(shift+16) == found {
				counts[uint16(key>>shift)]++
			}
		}
		digit := 0
		for ; rank >= counts[digit]; digit++ {
			rank -= counts[digit]
		}
		found = found<<16 | uint32(digit)
	}
	return float64(math.Float32frombits(found ^ (uint32(int32(^found)>>31) | sign)))
}
