package sne_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/sneq/sneq/pkg/sne"
)

func TestWarmStartFollowsTheIDs(t *testing.T) {
	x, random := mat.NewDense(100, 4, nil), rand.New(rand.NewPCG(1, 2))
	x.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, x)
	var ids []string
	for i := range 101 {
		ids = append(ids, fmt.Sprint(i))
	}
	earlier, err := sne.Embed(t.Context(), x, sne.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The store has the same values under other ids when the second call comes.
	o := sne.Options{WarmStart: earlier.Y, WarmIDs: ids[:100], Iterations: 1, Store: t.TempDir()}
	for shift := range 2 {
		o.IDs = ids[shift:][:100]
		next, err := sne.Embed(t.Context(), x, o)
		if err != nil {
			t.Fatal(err)
		}
		if !mat.EqualApprox(next.Y.Slice(0, 99, 0, 2), earlier.Y.Slice(shift, 99+shift, 0, 2), 0.5) {
			t.Errorf("with the ids shifted by %d, the rows are not where their ids were", shift)
		}
	}
	o.IDs = nil
	if _, err := sne.Embed(t.Context(), x, o); !errors.Is(err, sne.ErrInvalid) {
		t.Errorf("with no ids the error is %v", err)
	}
}
