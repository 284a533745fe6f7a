package novelty

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/numeric/pca"
	"github.com/sneq/sneq/internal/numeric/simd"
)

const testGenes = 600

func drawCounts(random *rand.Rand, kind int) matrix.Row {
	counts := make([]float64, testGenes)
	for gene := range counts {
		counts[gene] = distuv.Poisson{Lambda: 20 / float64(1+(gene+kind*300)%testGenes), Src: random}.Rand()
	}
	return matrix.DenseRow(counts)
}

func TestLeavingACellOutIsAsIfItHadNeverBeenAdded(t *testing.T) {
	random, with, without := rand.New(rand.NewPCG(1, 2)), NewProfiles(2, testGenes), NewProfiles(2, testGenes)
	var cell Cell
	for i := range 200 {
		cell.Read(drawCounts(random, i%2), nil, false)
		with.Add(cell, i%2)
		if i < 199 {
			without.Add(cell, i%2)
		}
	}
	score := func(p Profiles, own int) []float32 {
		return Flatten([]CellScores{NewComparer(simd.Available()[0], p, slices.Repeat([]bool{true}, testGenes)).Score(cell, own)})
	}
	left, never, kept := score(with, 1), score(without, New), score(with, New)
	for i := 1; i < CellScoreCount; i++ {
		if math.Abs(float64(left[i]-never[i])) > 0.1*math.Abs(float64(kept[i]-never[i])) {
			t.Errorf("score %d is %g left out, %g never added, and %g left in", i, left[i], never[i], kept[i])
		}
	}
}

func TestCountsAreRecoveredFromNormalisedValues(t *testing.T) {
	counts := []float64{0, 1, 7, 0, 2}
	for _, logs := range []bool{false, true} {
		values := floats.ScaleTo(make([]float64, len(counts)), 1e4/2345, counts)
		for i, v := range values {
			if logs {
				values[i] = math.Log1p(v)
			}
		}
		var cell Cell
		cell.Read(matrix.DenseRow(values), []int32{9, 8, 7, 6, -1}, logs)
		if !slices.Equal(cell.Genes, []int{8, 7}) || !floats.EqualApprox(cell.Counts, []float64{1, 7}, 1e-6) {
			t.Errorf("with logs %v, the cell is %v", logs, cell)
		}
	}
}

func TestResidualsAreThoseOfLeastSquaresOnTheColumnsThatRemain(t *testing.T) {
	const width, count, missing = 9, 3, 2
	random := rand.New(rand.NewPCG(3, 4))
	normals := func(n int) (values []float64) {
		for range n {
			values = append(values, random.NormFloat64())
		}
		return values
	}
	axes, row, frame := normals(count*width), normals(width), pca.Frame{Mean: normals(width), Scale: 4}
	row[0], row[1], row[5] = frame.Mean[0], frame.Mean[1], 0
	centred := floats.SubTo(make([]float64, width), row, frame.Mean)
	floats.Scale(frame.Scale, centred)

	var best, left mat.VecDense
	basis, target := mat.NewDense(count, width, axes).Slice(0, count, missing, width).T(), mat.NewVecDense(width-missing, centred[missing:])
	if err := best.SolveVec(basis, target); err != nil {
		t.Fatal(err)
	}
	left.MulVec(basis, &best)
	left.SubVec(target, &left)

	cut, err := AxesWithout(axes, width, []int{0, 1})
	if err != nil {
		t.Fatal(err)
	}
	var coordinates []float32
	for axis := range slices.Chunk(cut, width) {
		coordinates = append(coordinates, float32(floats.Dot(axis, centred)))
	}
	for _, sparse := range []bool{false, true} {
		got := Residuals(nil, matrix.Rows{Width: width, Values: row}.As(sparse), frame, coordinates)
		if want := left.Norm(2); math.Abs(float64(got[0])-want) > 1e-3*want {
			t.Errorf("the residual is %g, and should be %g", got[0], want)
		}
	}
}
