package descent

import (
	"math"
	"slices"

	"github.com/sneq/sneq/internal/elementary"
	"github.com/sneq/sneq/internal/random"
)

const (
	// Under fewestKnown rows, chance explains too much for any row to be judged.
	fewestKnown = 100
	// A row is judged by up to mostNeighbours, which are no more than a share of the table.
	mostNeighbours, mostNeighbourShare = 90, 0.1
	// Its surroundings hold as many rows, and at least a share of the map, since a large map scatters neighbours more.
	leastSurroundings = 0.005
	// Their radius is measured from radiusCentres rows to radiusSample others.
	radiusCentres, radiusSample = 101, 4000
	// A witness has this share of its neighbours in its surroundings, and twice what chance would give.
	leastSupport = 0.08
	// A row is judged by its nearest witnesses, of which the first few also offer their places.
	fewestWitnesses, mostWitnesses, offeredPlaces = 3, 32, 8
	// Witnesses are chosen again, among those chosen before, while under steadyWitnesses of them are kept.
	steadyWitnesses, witnessRounds = 0.8, 3
	// A row is out of place if another place lowers its mean of -log w by more than clearGain. Where many are,
	// likelyGain is enough, though a few rows in a hundred of any map would gain that much.
	clearGain, likelyGain = 2.5, 1.5
	// UsualMisfits is a share of clear cases that cold maps stay below.
	UsualMisfits = 0.005
)

// A RowTest judges a known row by its neighbours, the nearest first. It may be called concurrently.
type RowTest func(row uint32, neighbours []uint32) bool

// FindFitting says which rows are known, and are still placed as their present neighbours would have it.
// Rows have so many neighbours. passing returns the known rows that pass a test.
//
// The neighbours' own places may be wrong too. So if much has changed, only witnesses count: rows that have more of
// their neighbours around them than chance would give. That is too strict a test for the rest, as a map of many
// dimensions has rows on each cluster's rim. A row is out of place only if it would be much better off elsewhere.
func FindFitting(e *Earlier, neighbours int, passing func(RowTest) ([]bool, error)) ([]bool, error) {
	known := float64(Count(e.Known))
	if known < fewestKnown {
		return e.Known, nil
	}
	c := newFitCheck(e, min(neighbours, mostNeighbours, int(mostNeighbourShare*float64(len(e.Known)))))
	fitting, err := passing(c.fits(clearGain))
	if err != nil {
		return nil, err
	}
	for round := range witnessRounds {
		before := float64(Count(c.witnesses))
		if c.witnesses, err = passing(c.isSupported); err != nil {
			return nil, err
		}
		kept := float64(Count(c.witnesses))
		// In a map that is wrong all over, no place is much better than another.
		if round == 0 && kept >= known/2 && known-float64(Count(fitting)) <= UsualMisfits*known {
			return fitting, nil
		}
		if kept >= steadyWitnesses*before {
			break
		}
	}
	return passing(c.fits(likelyGain))
}

// Count returns how many values are true.
func Count(values []bool) (count int) {
	for _, is := range values {
		if is {
			count++
		}
	}
	return count
}

// A fitCheck compares an earlier map with its rows' present neighbours.
type fitCheck struct {
	earlier    *Earlier
	neighbours int
	// witnesses are the known rows whose places are trusted: at first, all.
	witnesses []bool
	// reach is the squared radius of a row's surroundings, and support the share of its neighbours that a witness has there.
	reach   float32
	support float64
}

func newFitCheck(e *Earlier, neighbours int) *fitCheck {
	var known []uint32
	for row, is := range e.Known {
		if is {
			known = append(known, uint32(row))
		}
	}
	share := max(float64(neighbours)/float64(len(e.Known)), leastSurroundings)
	others := random.Sample(6, len(known), radiusSample)
	distances := make([]float32, len(others))
	var reaches []float32
	for _, centre := range random.Sample(7, len(known), radiusCentres) {
		for i, other := range others {
			distances[i] = e.squaredDistance(known[centre], known[other])
		}
		slices.Sort(distances)
		reaches = append(reaches, distances[int(share*float64(len(others)))])
	}
	slices.Sort(reaches)
	// The kernel hardly tells nearer rows apart, and a table may be mostly copies of one row.
	reach := max(reaches[len(reaches)/2], 1)
	return &fitCheck{earlier: e, neighbours: neighbours, witnesses: e.Known, reach: reach, support: max(leastSupport, 2*share)}
}

// isSupported reports whether a known row can be a witness. With none among its neighbours, it stays what it is.
func (c *fitCheck) isSupported(row uint32, neighbours []uint32) bool {
	var near, all float64
	for _, other := range neighbours[:c.neighbours] {
		if other != row && c.witnesses[other] { // a row pads its own list
			all++
			if c.earlier.squaredDistance(row, other) <= c.reach {
				near++
			}
		}
	}
	if all == 0 {
		return c.witnesses[row]
	}
	return near >= c.support*all
}

// fits tests that a row would gain no more than so much in the place of any of its nearest witnesses.
func (c *fitCheck) fits(mostGain float64) RowTest {
	return func(row uint32, neighbours []uint32) bool {
		witnesses := make([]uint32, 0, mostWitnesses)
		for _, other := range neighbours[:c.neighbours] {
			if other != row && c.witnesses[other] && len(witnesses) < mostWitnesses {
				witnesses = append(witnesses, other)
			}
		}
		if len(witnesses) < fewestWitnesses {
			return c.witnesses[row]
		}
		bar := c.cost(row, witnesses) - mostGain
		isBetter := func(other uint32) bool { return c.cost(other, witnesses) < bar }
		return bar <= 0 || !slices.ContainsFunc(witnesses[:min(offeredPlaces, len(witnesses))], isBetter)
	}
}

// cost returns a mean of -log w from a row's place to the others'. Like affinities, the weights fall with rank:
// the first 4, the next 4, the next 8 and the next 16 count alike. Products of 16 are finite for coordinates up to 1e9.
func (c *fitCheck) cost(row uint32, others []uint32) float64 {
	var sum, runs float64
	for lo, hi := 0, 4; lo < len(others); lo, hi = hi, 2*hi {
		product, count := 1.0, 0.0
		for _, other := range others[lo:min(hi, len(others))] {
			if other != row {
				product *= 1 + float64(c.earlier.squaredDistance(row, other))
				count++
			}
		}
		if count > 0 {
			sum += elementary.Log(product) / count
			runs++
		}
	}
	return sum / runs
}

func (e *Earlier) squaredDistance(a, b uint32) (sum float32) {
	for axis := range e.Dims {
		d := e.Y[int(a)*e.Dims+axis] - e.Y[int(b)*e.Dims+axis]
		sum += d * d
	}
	return sum
}

// Drift returns the known rows' mean move to their places in y, as a share of their root mean square radius.
func (e *Earlier) Drift(y []float32) float64 {
	var moves, count float64
	for row, known := range e.Known {
		if !known {
			continue
		}
		var squared float64
		for i := row * e.Dims; i < (row+1)*e.Dims; i++ {
			squared += float64(y[i]-e.Y[i]) * float64(y[i]-e.Y[i])
		}
		moves += math.Sqrt(squared)
		count++
	}
	_, radius := e.extent(e.Y)
	return moves / count / radius
}
