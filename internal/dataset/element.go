package dataset

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// element is a binary number type.
type element struct {
	size int
	// decode fills dst from the start of src, which it may overwrite.
	decode func(dst []float64, src []byte)
}

var le = binary.LittleEndian

// littleEndian is keyed by NumPy's type codes. The two common types have their loops written
// out, which saves a call for each value.
var littleEndian = map[string]element{
	"f4": {4, func(dst []float64, src []byte) {
		for i := range dst {
			dst[i] = float64(math.Float32frombits(le.Uint32(src[4*i : 4*i+4])))
		}
	}},
	"f8": {8, func(dst []float64, src []byte) {
		for i := range dst {
			dst[i] = math.Float64frombits(le.Uint64(src[8*i : 8*i+8]))
		}
	}},
	"f2": elementwise(2, func(b []byte) float64 { return fromFloat16(le.Uint16(b)) }),
	"b1": elementwise(1, func(b []byte) float64 { return float64(min(b[0], 1)) }),
	"u1": elementwise(1, func(b []byte) float64 { return float64(b[0]) }),
	"u2": elementwise(2, func(b []byte) float64 { return float64(le.Uint16(b)) }),
	"u4": elementwise(4, func(b []byte) float64 { return float64(le.Uint32(b)) }),
	"u8": elementwise(8, func(b []byte) float64 { return float64(le.Uint64(b)) }),
	"i1": elementwise(1, func(b []byte) float64 { return float64(int8(b[0])) }),
	"i2": elementwise(2, func(b []byte) float64 { return float64(int16(le.Uint16(b))) }),
	"i4": elementwise(4, func(b []byte) float64 { return float64(int32(le.Uint32(b))) }),
	"i8": elementwise(8, func(b []byte) float64 { return float64(int64(le.Uint64(b))) }),
}

func elementwise(size int, value func([]byte) float64) element {
	return element{size, func(dst []float64, src []byte) {
		for i := range dst {
			dst[i] = value(src[size*i:])
		}
	}}
}

// elementOf looks up a NumPy dtype such as "<f4".
func elementOf(dtype string) (element, bool) {
	e, ok := littleEndian[strings.TrimLeft(dtype, "<>|=")]
	if !ok || dtype[0] != '>' {
		return e, ok
	}
	return element{e.size, func(dst []float64, src []byte) {
		for i := range dst {
			slices.Reverse(src[i*e.size : (i+1)*e.size])
		}
		e.decode(dst, src)
	}}, true
}

// fromFloat16 decodes IEEE 754 half precision. Arrow's float16 package gets subnormals wrong.
func fromFloat16(bits uint16) float64 {
	exponent, fraction := bits>>10&0x1f, bits&0x3ff
	var v float64
	switch {
	case exponent == 0:
		v = float64(fraction) * 0x1p-24
	case exponent < 0x1f:
		v = float64(uint64(0x400|fraction)<<exponent) * 0x1p-25
	case fraction == 0:
		v = math.Inf(1)
	default:
		v = math.NaN()
	}
	if bits&0x8000 != 0 {
		return -v
	}
	return v
}
