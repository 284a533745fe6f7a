package simd

import (
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"testing"
)

// A trial is one run of a test's body: one kernel set, and one side on which buffers meet a guard page.
type trial struct {
	*testing.T
	Kernels
	rng       *rand.Rand
	atEnd     bool
	got, want []float64
}

// try runs body with the same inputs on every set. Each result must be within tolerance of its
// float64 reference and of the portable twin's, absolutely below 1 and relatively above.
func try(t *testing.T, tolerance float64, body func(*trial)) {
	t.Helper()
	near := func(a, b float64) bool {
		return a == b || math.Abs(a-b) <= tolerance*max(1, min(math.Abs(a), math.Abs(b)))
	}
	run := func(k Kernels, atEnd bool) *trial {
		tr := &trial{T: t, Kernels: k, rng: rand.New(rand.NewPCG(1, 2)), atEnd: atEnd}
		body(tr)
		return tr
	}
	twin := run(Portable, true)
	if len(twin.got) == 0 {
		t.Fatal("nothing was compared")
	}
	for _, k := range Available() {
		for _, atEnd := range []bool{false, true} {
			tr := run(k, atEnd)
			for i, got := range tr.got {
				if !near(got, tr.want[i]) || !near(got, twin.got[i]) {
					t.Fatalf("%s: result %d is %v; float64 gives %v and the twin %v", k.Name(), i, got, tr.want[i], twin.got[i])
				}
			}
		}
	}
}

func expect[T float32 | float64 | int | uint32](tr *trial, got T, want float64) {
	tr.got, tr.want = append(tr.got, float64(got)), append(tr.want, want)
}

// normals returns a guarded buffer of standard normal numbers.
func (tr *trial) normals(n int) []float32 {
	values := guarded[float32](tr, n)
	for i := range values {
		values[i] = float32(tr.rng.NormFloat64())
	}
	return values
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

func TestEveryCPUHasThePortableSet(t *testing.T) {
	sets := Available()
	if got, want := ID(sets[len(sets)-1]), "portable-"+runtime.GOARCH; got != want {
		t.Errorf("the slowest set is %q, want %q", got, want)
	}
}

// avo hands out registers 16 to 31 when it runs short, and only AVX-512 has those.
func TestAssemblyNeedsNoAVX512(t *testing.T) {
	source, err := os.ReadFile("avx2_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`.*(\b([XY](1[6-9]|[23]\d)|Z\d+|K[0-7])\b|AVX512|\.BCST).*`).Find(source); found != nil {
		t.Errorf("the assembly has %q", found)
	}
}
