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
	centres, squared := Seed(rows, width, len(rows)/width/quickCellRows+2), make([]float32, len(rows)/width)
	for round := 1; ; round++ {
		nearest, err := assign(ctx, kernels, pool, rows, centres, squared)
		if err != nil {
			return nil, nil, err
		}
		// The last round moves them too, since other rows find a cell by its centre.
		moveToTameMeans(centres, rows, nearest, squared)
		if round > splitRounds {
			return centres, nearest, nil
		}
		if round == splitRounds {
			rare := rareCentres(kernels, outliers(rows, centres, width, nearest), len(centres)/width)
			centres = Order(append(centres, rare...), width)
		}
	}
}

// moveToTameMeans is Improve without the wild rows. Those would drag a centre away from all the others,
// which would crowd into other cells, or have codes too coarse to tell them apart.
func moveToTameMeans(centres, rows []float32, nearest []uint32, squared []float32) {
	width := len(rows) / len(nearest)
	spreads := spreadsOf(nearest, squared, len(centres)/width)
	tame, cells := make([]int, 0, len(nearest)), make([]uint32, 0, len(nearest))
	for i, cell := range nearest {
		if squared[i] <= spreads[cell].limit {
			tame, cells = append(tame, i), append(cells, cell)
		}
	}
	moveToMeans(centres, width, cells, func(i int) []float32 { return rows[tame[i]*width:][:width] })
}

// An outlier is a row, and its squared distance from its cell's centre.
type outlier struct {
	row     []float32
	squared float32
}

// outliers returns the rows that are outlying in their cells, the furthest first.
func outliers(rows, centres []float32, width int, nearest []uint32) (found []outlier) {
	squared := make([]float32, len(nearest))
	for i, cell := range nearest {
		centre, sum := centres[int(cell)*width:][:width], float32(0)
		for c, v := range rows[i*width:][:width] {
			sum += float32((v - centre[c]) * (v - centre[c]))
		}
		squared[i] = sum
	}
	spreads := spreadsOf(nearest, squared, len(centres)/width)
	for i, cell := range nearest {
		if spreads[cell].outlying(squared[i]) {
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
