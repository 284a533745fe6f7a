package descent

import (
	"math"
	"slices"

	"github.com/sneq/sneq/internal/numeric/random"
)

// anchors is how many neighbours decide where a row starts.
const anchors = 10

// Earlier is where an earlier map had some of a table's rows. The others are new.
type Earlier struct {
	ReferenceMap
	Known []bool
}

// An IsolatedRow is a new row with no known neighbour.
type IsolatedRow struct {
	row     uint32
	nearest []uint32
}

// PlaceNew puts a row, if it is new, at the median of the nearest known rows among its neighbours.
// Calls for different rows may be concurrent.
func (e *Earlier) PlaceNew(row int, neighbours []uint32) (s IsolatedRow, placed bool) {
	if e.Known[row] {
		return s, true
	}
	known := slices.DeleteFunc(slices.Clone(neighbours), func(other uint32) bool { return !e.Known[other] })
	if len(known) == 0 {
		return IsolatedRow{uint32(row), slices.Clone(neighbours[:min(anchors, len(neighbours))])}, false
	}
	e.Median(e.Y[row*e.Dims:], known[:min(anchors, len(known))])
	return s, true
}

// PlaceIsolated follows PlaceNew. Isolated rows that are each other's neighbours start together, since
// without exaggeration a cluster that starts in pieces stays so. A group starts among the placed rows
// that it borders, or else just outside the map. Its rows are set apart as in shape, times scale.
func (e *Earlier) PlaceIsolated(isolated []IsolatedRow, shape []float32, scale float32, seed uint64) {
	groups := newGroups(isolated, len(e.Known))
	borders := map[uint32][]uint32{}
	for _, s := range isolated {
		for _, other := range s.nearest {
			if leader := groups.leader(s.row); groups[other] == noGroup {
				borders[leader] = append(borders[leader], other)
			}
		}
	}
	centre, radius := e.extent(e.Y)
	for _, s := range isolated {
		if groups.leader(s.row) != s.row {
			continue
		}
		y := e.Y[int(s.row)*e.Dims:][:e.Dims]
		if border := borders[s.row]; border != nil {
			e.Median(y, border)
			continue
		}
		var direction [3]float64
		var squared float64
		for axis := range y {
			direction[axis] = random.Normal(seed, -2, int(s.row)*e.Dims+axis)
			squared += direction[axis] * direction[axis]
		}
		for axis := range y {
			// A map is roughly a disc, which ends at √2 times its root mean square radius.
			y[axis] = float32(centre[axis] + 2*radius*direction[axis]/math.Sqrt(squared))
		}
	}
	for _, s := range isolated {
		at, leader := int(s.row)*e.Dims, int(groups.leader(s.row))*e.Dims
		for axis := range e.Dims {
			e.Y[at+axis] = e.Y[leader+axis] + scale*(shape[at+axis]-shape[leader+axis])
		}
	}
}

// groups is a union-find forest over the rows.
type groups []uint32

const noGroup = math.MaxUint32

func newGroups(isolated []IsolatedRow, rows int) groups {
	g := slices.Repeat(groups{noGroup}, rows)
	for _, s := range isolated {
		g[s.row] = s.row
	}
	for _, s := range isolated {
		for _, other := range s.nearest {
			if g[other] != noGroup {
				a, b := g.leader(s.row), g.leader(other)
				g[max(a, b)] = min(a, b)
			}
		}
	}
	return g
}

func (g groups) leader(row uint32) uint32 {
	for g[row] != row {
		g[row] = g[g[row]]
		row = g[row]
	}
	return row
}

// extent returns the centre of the known rows in y, and their root mean square distance from it.
func (e *Earlier) extent(y []float32) (centre [3]float64, radius float64) {
	var count, squares float64
	for row, known := range e.Known {
		if known {
			count++
			for axis, v := range y[row*e.Dims:][:e.Dims] {
				centre[axis], squares = centre[axis]+float64(v), squares+float64(v)*float64(v)
			}
		}
	}
	squares /= count
	for axis := range centre {
		centre[axis] /= count
		squares -= centre[axis] * centre[axis]
	}
	return centre, math.Sqrt(max(squares, 0))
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
