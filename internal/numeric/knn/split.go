package knn

import (
	"cmp"
	"context"
	"slices"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

const (
	// splitRounds is Rounds for Split, whose sample is all of its rows.
	splitRounds = 3
	// quickCellRows is the mean size of a quick search's cells. Smaller ones find more neighbours among as many
	// candidates, and lose that time again in being ranked.
	quickCellRows = 256
	// Rare types are sought among the furthest outlying rows: at most one in outlierShare of all.
	outlierShare = 16
)

// Split groups a run of rows that lie near each other into cells for a quick search.
// It returns the cells' centres, and the cell of each row.
func Split(ctx context.Context, kernels simd.Kernels, pool *par.Pool, rows []float32, width int) ([]float32, []uint32, error) {
	// With a centre to spare, a far outlier takes one for itself, and leaves the other rows' codes precise.
	centres := Seed(rows, width, len(rows)/width/quickCellRows+2)
	for round := range splitRounds {
		nearest, err := Assign(ctx, kernels, pool, rows, centres, width)
		if err != nil {
			return nil, nil, err
		}
		Improve(centres, rows, width, nearest)
		if round == splitRounds-1 {
			centres = append(centres, rareCentres(kernels, outliers(rows, centres, width, nearest), len(centres)/width)...)
		}
	}
	centres = Order(centres, width)
	nearest, err := Assign(ctx, kernels, pool, rows, centres, width)
	if err != nil {
		return nil, nil, err
	}
	// Other rows find a cell by its centre, so that must lie among the rows that it ends with.
	Improve(centres, rows, width, nearest)
	return centres, nearest, nil
}

// An outlier is a row, and its squared distance from its cell's centre.
type outlier struct {
	row     []float32
	squared float32
}

// outliers returns the rows that are outlying in their cells, the furthest first.
func outliers(rows, centres []float32, width int, nearest []uint32) (found []outlier) {
	squared := make([]float32, len(nearest))
	totals, counts := make([]float32, len(centres)/width), make([]float32, len(centres)/width)
	for i, cell := range nearest {
		centre, sum := centres[int(cell)*width:][:width], float32(0)
		for c, v := range rows[i*width:][:width] {
			sum += float32((v - centre[c]) * (v - centre[c]))
		}
		squared[i] = sum
		totals[cell] += sum
		counts[cell]++
	}
	for i, cell := range nearest {
		if squared[i] > outlyingRatio*totals[cell]/counts[cell] {
			found = append(found, outlier{rows[i*width:][:width], squared[i]})
		}
	}
	slices.SortStableFunc(found, func(a, b outlier) int { return cmp.Compare(b.squared, a.squared) })
	return found[:min(len(found), len(nearest)/outlierShare)]
}

// rareCentres returns up to most of the outliers, each of which is much nearer to another than to its own centre.
// Such are the rows of a type too rare for k-means to see, which would else hide in cells that none of them probes.
func rareCentres(kernels simd.Kernels, candidates []outlier, most int) (centres []float32) {
	if len(candidates) == 0 {
		return nil
	}
	var rows []float32
	for _, o := range candidates {
		rows = append(rows, o.row...)
	}
	width, m := len(candidates[0].row), simd.Padded(len(candidates))
	panels := simd.Pack(make([]float32, m*width), rows, width, infinity)
	distances, taken := make([]float32, simd.Queries*m), make([]bool, len(candidates))
	var batch [simd.Queries][]float32
	for i, o := range candidates {
		if i%simd.Queries == 0 {
			for q := range batch {
				batch[q] = candidates[min(i+q, len(candidates)-1)].row
			}
			kernels.Distances(distances, &batch, panels)
		}
		if taken[i] || len(centres) == most*width {
			continue
		}
		members := 0
		for j, d := range distances[i%simd.Queries*m:][:len(candidates)] {
			if d < min(o.squared, candidates[j].squared)/2 {
				taken[j] = true
				members++
			}
		}
		if members > 1 {
			centres = append(centres, o.row...)
		}
	}
	return centres
}
