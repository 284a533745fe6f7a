package pca

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sneq/sneq/internal/numeric/random"
)

const (
	// GramWidth is the widest table that takes one pass, for its Gram matrix.
	GramWidth = 1024
	// Wider tables take this many passes of subspace iteration, with some spare directions.
	subspacePasses  = 8
	spareDirections = 14
)

// A Scatter returns the sum of AddScatter over a centred table, for directions given as rows.
// With no directions it returns the Gram matrix.
type Scatter func(directions []float64) ([]float64, error)

// Axes are principal axes, in order of falling variance.
type Axes struct {
	// Directions has a row for each axis, whose largest loading is positive.
	Directions []float64
	// Squares has the sum of the rows' squared coordinates on each axis.
	Squares []float64
}

// Passes returns how many times Fit calls its Scatter.
func Passes(width int) int {
	if width <= GramWidth {
		return 1
	}
	return subspacePasses
}

// Fit finds the first count principal axes of a table that has at least count columns.
func Fit(scatter Scatter, width, count int) (Axes, error) {
	if width <= GramWidth {
		gram, err := scatter(nil)
		if err != nil {
			return Axes{}, err
		}
		return leading(mat.NewSymDense(width, gram), nil, count)
	}
	m := min(count+spareDirections, width)
	image := make([]float64, m*width)
	for i := range image {
		image[i] = random.Normal(0, 0, i)
	}
	var directions []float64
	for pass := range subspacePasses {
		if pass > 1 {
			shift(image, directions, width)
		}
		directions = orthonormalise(image, width)
		var err error
		image, err = scatter(directions)
		if err != nil {
			return Axes{}, err
		}
	}
	// Rayleigh-Ritz: solve the problem exactly within the subspace.
	subspace := mat.NewDense(m, width, directions)
	var small mat.Dense
	small.Mul(subspace, mat.NewDense(m, width, image).T())
	return leading(mat.NewSymDense(m, small.RawMatrix().Data), subspace, count)
}

// shift takes half the least variance along any of the directions off the scatter. What lies outside
// the subspace then shrinks about twice as fast.
func shift(image, directions []float64, width int) {
	least := math.Inf(1)
	for lo := 0; lo < len(image); lo += width {
		least = min(least, floats.Dot(image[lo:][:width], directions[lo:][:width]))
	}
	floats.AddScaled(image, -max(least, 0)/2, directions)
}

// leading returns the top eigenvectors of a, as combinations of the rows of subspace if there is one.
func leading(a mat.Symmetric, subspace *mat.Dense, count int) (Axes, error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(a, true) {
		return Axes{}, errors.New("the principal components did not converge")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	m := a.SymmetricDim()
	top := mat.DenseCopyOf(vectors.Slice(0, m, m-count, m).T())
	if subspace != nil {
		var combined mat.Dense
		combined.Mul(top, subspace)
		top = &combined
	}
	axes := Axes{Squares: eigen.Values(nil)[m-count:]}
	slices.Reverse(axes.Squares)
	for i := count - 1; i >= 0; i-- {
		axes.Squares[i] = max(axes.Squares[i], 0) // past the table's rank, rounding gives either sign
		direction := top.RawRowView(i)
		if -floats.Min(direction) > floats.Max(direction) {
			floats.Scale(-1, direction)
		}
		axes.Directions = append(axes.Directions, direction...)
	}
	return axes, nil
}

// orthonormalise applies Gram-Schmidt to the rows, in place. A row that depends on
// earlier ones, as when the table's rank is low, becomes zero.
func orthonormalise(rows []float64, width int) []float64 {
	for lo := 0; lo < len(rows); lo += width {
		row := rows[lo:][:width]
		before := floats.Norm(row, 2)
		for range 2 { // the second time removes what rounding left
			for earlier := range slices.Chunk(rows[:lo], width) {
				floats.AddScaled(row, -floats.Dot(row, earlier), earlier)
			}
		}
		after := floats.Norm(row, 2)
		if after <= 1e-12*before {
			after = math.Inf(1)
		}
		floats.Scale(1/after, row)
	}
	return rows
}
