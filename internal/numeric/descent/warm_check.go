package descent

import (
	"slices"

	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/random"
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
	// A line has so little room that any map on it tears more rows from their neighbours. There both are higher by lineGain.
	lineGain = 2
	// A row whose mean is regionLoss above that on a cold map is badly placed. A region is sound if soundRegion
	// of its regionRows are not.
	regionLoss, soundRegion, regionRows = 1, 0.6, 15
	// UsualMisfits is a share of clear cases that cold maps stay below.
	UsualMisfits = 0.005
)

// A RowTest judges a known row by its neighbours, the nearest first. It may be called concurrently.
type RowTest func(row uint32, neighbours []uint32) bool

// RowFilter says which rows are known and pass a test.
type RowFilter func(RowTest) ([]bool, error)

// FindFitting says which rows are known, and are still placed as their present neighbours would have it.
// Rows have so many neighbours.
//
// The neighbours' own places may be wrong too. So if much has changed, only witnesses count: rows that have more of
// their neighbours around them than chance would give. That is too strict a test for the rest, as a map of many
// dimensions has rows on each cluster's rim. A row is out of place only if it would be much better off elsewhere.
func FindFitting(e *Earlier, neighbours int, passing RowFilter) ([]bool, error) {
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
		c.witnesses, err = passing(c.isSupported)
		if err != nil {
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

// FindSoundRegions is FindFitting by comparison with a cold map of the same rows. It finds regions whose rows are
// shuffled among themselves, where no row would be much better off in a neighbour's place.
func FindSoundRegions(e *Earlier, cold []float32, passing RowFilter) ([]bool, error) {
	reference := ReferenceMap{Y: cold, Dims: e.Dims}
	placed, err := passing(func(row uint32, neighbours []uint32) bool {
		others := nearestAmong(e.Known, row, neighbours, mostWitnesses)
		return len(others) == 0 || e.cost(row, others) < reference.cost(row, others)+regionLoss
	})
	if err != nil {
		return nil, err
	}
	return passing(func(row uint32, neighbours []uint32) bool {
		region, sound := append(nearestAmong(e.Known, row, neighbours, regionRows), row), 0.0
		for _, other := range region {
			if placed[other] {
				sound++
			}
		}
		return sound >= soundRegion*float64(len(region))
	})
}

// nearestAmong returns up to so many of a row's neighbours that are chosen. A row pads its own list.
func nearestAmong(chosen []bool, row uint32, neighbours []uint32, most int) []uint32 {
	nearest := make([]uint32, 0, most+1)
	for _, other := range neighbours {
		if other != row && chosen[other] && len(nearest) < most {
			nearest = append(nearest, other)
		}
	}
	return nearest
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
	if c.earlier.Dims == 1 {
		mostGain += lineGain
	}
	return func(row uint32, neighbours []uint32) bool {
		witnesses := nearestAmong(c.witnesses, row, neighbours[:c.neighbours], mostWitnesses)
		if len(witnesses) < fewestWitnesses {
			return c.witnesses[row]
		}
		bar := c.earlier.cost(row, witnesses) - mostGain
		isBetter := func(other uint32) bool { return c.earlier.cost(other, witnesses) < bar }
		return bar <= 0 || !slices.ContainsFunc(witnesses[:min(offeredPlaces, len(witnesses))], isBetter)
	}
}

// cost returns a mean of -log w from a row's place to the others'. Like affinities, the weights fall with rank:
// the first 4, the next 4, the next 8 and the next 16 count alike. Products of 16 are finite for coordinates up to 1e9.
func (m ReferenceMap) cost(row uint32, others []uint32) float64 {
	var sum, runs float64
	for lo, hi := 0, 4; lo < len(others); lo, hi = hi, 2*hi {
		product, count := 1.0, 0.0
		for _, other := range others[lo:min(hi, len(others))] {
			if other != row {
				product *= 1 + float64(m.squaredDistance(row, other))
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

func (m ReferenceMap) squaredDistance(a, b uint32) (sum float32) {
	for axis := range m.Dims {
		d := m.Y[int(a)*m.Dims+axis] - m.Y[int(b)*m.Dims+axis]
		sum += d * d
	}
	return sum
}
