package novelty

import (
	"math"
	"slices"

	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/matrix"
)

const (
	// A cluster has about clusterCells cells, which is enough to tell that a gene is rare in it.
	clusterCells = 64
	// MaxClusters bounds the work for each count.
	MaxClusters = 64
	// A small table is still split into fewClusters, of leastCells or more.
	fewClusters, leastCells = 8, 24
	// maxProfileValues bounds the clusters of a very wide table.
	maxProfileValues = 1 << 21
	// MaxLog is above any logarithm of counts, even of counts per million in base 2.
	MaxLog = 20
	// maxCount keeps sums finite.
	maxCount = 1e15
)

// Clusters returns how many profiles suit a table.
func Clusters(cells, genes int) int {
	wanted := max(cells/clusterCells, min(cells/leastCells, fewClusters))
	return max(min(wanted, MaxClusters, maxProfileValues/genes), 1)
}

// Profiles are sums over the cells of each cluster, for every gene.
type Profiles struct {
	Genes int
	// Cells has the size of each cluster.
	Cells []int64
	// Counts has a row of total counts for each cluster, and Detected a row of how many cells have each gene.
	Counts, Detected []float64
}

// NewProfiles returns the profiles of no cells.
func NewProfiles(clusters, genes int) Profiles {
	return Profiles{genes, make([]int64, clusters), make([]float64, clusters*genes), make([]float64, clusters*genes)}
}

// Sound reports whether the profiles could be those of so many cells.
func (p Profiles) Sound(cells int) bool {
	var total int64
	for _, size := range p.Cells {
		if size < 0 || size > int64(cells) {
			return false
		}
		total += size
	}
	bad := func(v float64) bool { return !(v >= 0 && v <= maxCount*float64(cells)) }
	return total == int64(cells) && len(p.Counts) == len(p.Cells)*p.Genes && len(p.Detected) == len(p.Counts) &&
		!slices.ContainsFunc(p.Counts, bad) && !slices.ContainsFunc(p.Detected, bad)
}

// Add takes in a cell.
func (p Profiles) Add(cell Cell, cluster int) {
	p.Cells[cluster]++
	for e, gene := range cell.Genes {
		p.Counts[cluster*p.Genes+gene] += cell.Counts[e]
		p.Detected[cluster*p.Genes+gene] += detection(cell.Counts[e])
	}
}

// Merge takes in the profiles of other cells.
func (p Profiles) Merge(other Profiles) {
	for cluster, cells := range other.Cells {
		p.Cells[cluster] += cells
	}
	for i := range p.Counts {
		p.Counts[i] += other.Counts[i]
		p.Detected[i] += other.Detected[i]
	}
}

// detection is 1 for a whole count. Correcting for ambient RNA leaves fractions of one.
func detection(count float64) float64 { return min(count, 1) }

// A Cell has the counts of a row's detected genes, which are numbered as the model's are.
type Cell struct {
	Genes  []int
	Counts []float64
}

// Read fills c from a row. Genes has the model's gene for each of its columns, or a negative number, and
// nil stands for the model's own columns. If the values are logs, or were scaled up to a fixed total, it
// recovers the counts by taking the least for a count of one.
func (c *Cell) Read(row matrix.Row, genes []int32, logs bool) {
	c.Genes, c.Counts = c.Genes[:0], c.Counts[:0]
	least := math.Inf(1)
	for gene, v := range row.NonZero() {
		if genes != nil {
			gene = int(genes[gene])
		}
		if gene < 0 || v < 0 {
			continue
		}
		if logs {
			v = elementary.Expm1(min(v, MaxLog))
		}
		c.Genes, c.Counts, least = append(c.Genes, gene), append(c.Counts, v), min(least, v)
	}
	unit := 1.0
	if logs || least > 1 && least != math.Trunc(least) {
		unit = least
	}
	for e, v := range c.Counts {
		c.Counts[e] = min(v/unit, maxCount)
	}
}
