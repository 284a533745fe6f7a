package elementary

import (
	"math"
	"testing"
)

func TestExp(t *testing.T) {
	for x := -700.0; x < 709; x += 0.0137 {
		if got, want := Exp(x), math.Exp(x); !(math.Abs(got-want) <= 1e-12*want) {
			t.Fatalf("Exp(%v) = %v, want %v", x, got, want)
		}
	}
	for x, want := range map[float64]float64{0: 1, -700.001: 0, -1e300: 0, math.Inf(-1): 0} {
		if got := Exp(x); got != want {
			t.Errorf("Exp(%v) = %v, want exactly %v", x, got, want)
		}
	}
}

func TestLog(t *testing.T) {
	for x := 0x1p-1022; x <= math.MaxFloat64; x *= 1.0137 {
		if got, want := Log(x), math.Log(x); !(math.Abs(got-want) <= 1e-12) {
			t.Fatalf("Log(%v) = %v, want %v", x, got, want)
		}
	}
	if got := Log(1); got != 0 {
		t.Errorf("Log(1) = %v, want exactly 0", got)
	}
}
