package novelty

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/simd"
)

const (
	// A profile is smoothed with priorCells cells of the whole table's, and that with priorCount of every gene.
	priorCells, priorCount = 3, 0.5
	// A gene is rare in a cluster below about this share of its cells, and uncommon from there up to the next.
	rareShare, uncommonShare = 0.035, 0.2
	// One gene adds at most this to a score, since single genes burst in cells of known types too.
	maxRareCount, maxChiSquare = 8, 0.1
	// leastExpected is added to a gene's mean count in the chi-square, which leaves the rarest genes to their own score.
	leastExpected = 0.1
	// The first strayCounts in rare genes say nothing. Without that, a table with no rare gene would be judged by next to nothing.
	strayCounts = 2
	// priorUncommon steadies the rare score of a cell with few genes.
	priorUncommon = 5
)

// CellScores say how far a cell is from the cluster that explains it best. The expectation of each but
// Depth does not grow with the depth of sequencing.
type CellScores struct {
	// Depth is the total count, with an estimate for the genes that the cell's table lacks.
	Depth float32
	// Rare is the count in the cluster's rare genes, for each of its uncommon genes that is detected. A new type's
	// markers raise only the first, while a known cell with a richer library raises both.
	Rare float32
	// CrossEntropy is that of the cell's counts under the cluster's shares. It sees many small changes.
	CrossEntropy float32
	// ChiSquare is the divergence of the cell's shares from the cluster's, less 1, and without the part that
	// is sampling noise. It sees large changes in genes that the cluster does have.
	ChiSquare float32
}

// CellScoreCount is the number of CellScores.
const CellScoreCount = 4

// Flatten returns scores as rows of numbers.
func Flatten(scores []CellScores) (rows []float32) {
	for _, s := range scores {
		rows = append(rows, s.Depth, s.Rare, s.CrossEntropy, s.ChiSquare)
	}
	return rows
}

// Unflatten undoes Flatten.
func Unflatten(rows []float32) (scores []CellScores) {
	for row := range slices.Chunk(rows, CellScoreCount) {
		scores = append(scores, CellScores{row[0], row[1], row[2], row[3]})
	}
	return scores
}

// A Comparer scores cells against profiles.
type Comparer struct {
	Profiles
	kernels simd.Kernels
	cells   float64
	// allCounts and allDetected sum the clusters, and depth and richness are the mean cell's counts and genes.
	allCounts, allDetected []float64
	depth, richness        float64
	clusters               []cluster
	// These have, by gene and then cluster, the log of the gene's share of the detections and counts in the table's genes.
	logDetected, logCounts []float32
}

type cluster struct {
	// depth and richness are its mean cell's counts and genes, and the shared ones are those within the table's genes.
	depth, richness, sharedDepth, sharedRichness float64
	// absent is what its mean cell has in the other genes.
	absent sums
}

// sums are the parts of the scores that add up over genes.
type sums struct{ rare, uncommon, crossEntropy, chiSquare float64 }

// An expectation is a gene's mean count in a cluster, and the share of the cluster's cells that have it.
type expectation struct{ count, detected float64 }

// NewComparer prepares for the cells of a table that has those of the profiles' genes that are shared.
// A gene that is not adds what is expected of it, so it makes no cell stranger.
func NewComparer(kernels simd.Kernels, p Profiles, shared []bool) *Comparer {
	c := &Comparer{
		Profiles: p, kernels: kernels, allCounts: make([]float64, p.Genes), allDetected: make([]float64, p.Genes),
		clusters: make([]cluster, len(p.Cells)), logDetected: make([]float32, len(p.Counts)), logCounts: make([]float32, len(p.Counts)),
	}
	for k, cells := range p.Cells {
		c.cells += float64(cells)
		floats.Add(c.allCounts, p.Counts[k*p.Genes:][:p.Genes])
		floats.Add(c.allDetected, p.Detected[k*p.Genes:][:p.Genes])
	}
	for gene := range p.Genes {
		c.depth += (c.allCounts[gene] + priorCount) / c.cells
		c.richness += (c.allDetected[gene] + priorCount) / c.cells
	}
	for k := range c.clusters {
		c.describe(k, shared)
	}
	return c
}

func (c *Comparer) describe(k int, shared []bool) {
	of := &c.clusters[k]
	for gene, has := range shared {
		e := c.expect(k, gene, 0)
		of.depth, of.richness = of.depth+e.count, of.richness+e.detected
		if has {
			of.sharedDepth, of.sharedRichness = of.sharedDepth+e.count, of.sharedRichness+e.detected
		}
	}
	for gene, has := range shared {
		e := c.expect(k, gene, 0)
		if has {
			at := gene*len(c.clusters) + k
			c.logDetected[at] = float32(elementary.Log(e.detected / of.sharedRichness))
			c.logCounts[at] = float32(elementary.Log(e.count / of.sharedDepth))
			continue
		}
		rare, uncommon := c.rarity(k, e)
		share := e.count / of.depth
		of.absent.rare += rare * e.count * c.depth / of.depth
		of.absent.uncommon += uncommon * e.detected * c.richness / of.richness
		of.absent.crossEntropy -= share * elementary.Log(share)
		of.absent.chiSquare -= share
	}
}

// expect returns what a cluster has of a gene, having left out a cell of its own with a count, unless that is 0.
func (c *Comparer) expect(k, gene int, without float64) expectation {
	cells := float64(c.Cells[k]) + priorCells
	if without > 0 {
		cells--
	}
	smooth := func(own, all, without float64) float64 {
		return (max(own-without, 0) + priorCells*(max(all-without, 0)+priorCount)/c.cells) / cells
	}
	at := k*c.Genes + gene
	return expectation{smooth(c.Counts[at], c.allCounts[gene], without), smooth(c.Detected[at], c.allDetected[gene], detection(without))}
}

// rarity returns how far a gene counts as rare in a cluster, and as uncommon, were its cells as rich as the mean.
func (c *Comparer) rarity(k int, e expectation) (rare, uncommon float64) {
	share := e.detected * c.richness / c.clusters[k].richness
	below := func(limit float64) float64 { return limit * limit / (limit*limit + share*share) }
	return below(rareShare), below(uncommonShare) - below(rareShare)
}

// New stands for the cluster of a cell that is not in the profiles.
const New = -1

// Score compares a cell with the clusters that are likeliest for it. If it is one of the profiles' cells,
// own is its cluster, and it is taken out of that first.
func (c *Comparer) Score(cell Cell, own int) CellScores {
	if len(cell.Genes) == 0 {
		return CellScores{}
	}
	// A few abundant genes would outvote the rest by their counts, so rarity goes by which genes are detected.
	byDetection, byCount := c.likeliest(cell, own)
	crossEntropy, chiSquare := c.divergences(cell, byCount, byCount == own)
	return CellScores{
		Depth: float32(c.depthIn(cell, byCount)), Rare: float32(c.rare(cell, byDetection, byDetection == own)),
		CrossEntropy: float32(crossEntropy), ChiSquare: float32(chiSquare),
	}
}

// depthIn returns a cell's total count over all of the profiles' genes, were it of a cluster.
func (c *Comparer) depthIn(cell Cell, k int) (depth float64) {
	for _, count := range cell.Counts {
		depth += count
	}
	return depth * c.clusters[k].depth / c.clusters[k].sharedDepth
}

// expectOf is expect for one of a cell's genes.
func (c *Comparer) expectOf(cell Cell, i, k int, member bool) expectation {
	if member {
		return c.expect(k, cell.Genes[i], cell.Counts[i])
	}
	return c.expect(k, cell.Genes[i], 0)
}

func (c *Comparer) rare(cell Cell, k int, member bool) float64 {
	// A deep cell would show more rare genes, so it has what it is expected to keep if thinned to the mean depth.
	depth, absent := c.depthIn(cell, k), c.clusters[k].absent
	kept, ofMean := min(c.depth/depth, 1), min(depth/c.depth, 1)
	inRare, inUncommon := absent.rare*ofMean, absent.uncommon*ofMean
	for i, count := range cell.Counts {
		rare, uncommon := c.rarity(k, c.expectOf(cell, i, k, member))
		inRare += rare * min(count*kept, maxRareCount)
		inUncommon += uncommon * survival(count, kept)
	}
	return max(inRare-strayCounts, 0) / (inUncommon + priorUncommon)
}

func (c *Comparer) divergences(cell Cell, k int, member bool) (crossEntropy, chiSquare float64) {
	depth, of := c.depthIn(cell, k), c.clusters[k]
	crossEntropy, chiSquare = of.absent.crossEntropy, of.absent.chiSquare
	for i, count := range cell.Counts {
		share, expected := count/depth, c.expectOf(cell, i, k, member).count/of.depth
		crossEntropy -= share * elementary.Log(expected)
		// count × (count - 1) / depth² is unbiased for the square of the share.
		squared := share * (max(count-1, 0) / depth)
		chiSquare += min(squared/(expected+leastExpected/of.depth)-2*share, maxChiSquare)
	}
	return crossEntropy, chiSquare
}

// survival is the chance that a gene is still detected, when each of its counts is kept with a probability.
func survival(count, kept float64) float64 {
	if kept == 1 || count <= 1 {
		return detection(count) * kept
	}
	return 1 - elementary.Exp(count*elementary.Log1p(-kept))
}

// likeliest returns the clusters under which a cell's detected genes, and its counts, are likeliest as multinomial draws.
func (c *Comparer) likeliest(cell Cell, own int) (byDetection, byCount int) {
	n := len(c.clusters)
	ofDetection, ofCounts := make([]float32, n), make([]float32, n)
	for i, gene := range cell.Genes {
		c.kernels.Blend(ofDetection, 1, c.logDetected[gene*n:][:n], float32(detection(cell.Counts[i])))
		c.kernels.Blend(ofCounts, 1, c.logCounts[gene*n:][:n], float32(cell.Counts[i]))
	}
	if own != New {
		ofDetection[own], ofCounts[own] = 0, 0
		for i, count := range cell.Counts {
			e := c.expectOf(cell, i, own, true)
			ofDetection[own] += float32(detection(count) * elementary.Log(e.detected/c.clusters[own].sharedRichness))
			ofCounts[own] += float32(count * elementary.Log(e.count/c.clusters[own].sharedDepth))
		}
	}
	return c.best(ofDetection), c.best(ofCounts)
}

// best returns the cluster with the highest likelihood, of those that have cells.
func (c *Comparer) best(likelihoods []float32) (best int) {
	most := float32(math.Inf(-1))
	for k, likelihood := range likelihoods {
		if c.Cells[k] > 0 && likelihood > most {
			best, most = k, likelihood
		}
	}
	return best
}
