package force

import (
	"sync/atomic"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

const (
	// leafSize is the most points in a node that is never split.
	leafSize = 8
	// groupSize is the most points that share one walk of the tree.
	groupSize = 64
	// openingRatio is Barnes and Hut's θ², on a node's own spread: a node stands in for its points
	// when their variance is under this share of 1 + d². The error grows in proportion to it.
	openingRatio = 0.02
	// parallelSize is the fewest points whose two halves are worth two threads.
	parallelSize = 4096
)

// A Tree is Barnes-Hut repulsion over a flat k-d tree. A group of nearby points walks it once,
// and the exact kernel sums the nodes and points that the walk lists.
type Tree struct {
	kernels simd.Kernels
	pool    *par.Pool
	dims    int
	opening float32
	points  []simd.Source // reordered so that each node is a run
	rows    []uint32      // the row of each point
	nodes   []node
	used    atomic.Int64
	walks   par.Scratch[walk]
}

type node struct {
	centre   simd.Source
	variance float32
	lo, hi   uint32
	children uint32 // the first of two, or 0 in a leaf
}

type walk struct {
	stack   []uint32
	sources []simd.Source
	forces  [3 * groupSize]float32
}

// NewTree returns a tree for maps of 1, 2 or 3 dimensions.
func NewTree(kernels simd.Kernels, pool *par.Pool, dims int) *Tree {
	return &Tree{kernels: kernels, pool: pool, dims: dims, opening: openingRatio}
}

// Repel implements Repulsion.
func (t *Tree) Repel(dst, y []float32) float64 {
	t.plant(y)
	return t.repelNode(dst, &t.nodes[0])
}

func (t *Tree) plant(y []float32) {
	t.points = Sources(t.points, y, t.dims)
	t.rows = par.Resize(t.rows, len(t.points))
	for i := range t.rows {
		t.rows[i] = uint32(i)
	}
	t.nodes = par.Resize(t.nodes, 2*len(t.points))
	t.used.Store(1)
	t.build(0, 0, len(t.points))
}

func bounds(points []simd.Source) (low, high [3]float32) {
	low, high = points[0].At, points[0].At
	for i := range points {
		for axis, v := range &points[i].At {
			if v < low[axis] {
				low[axis] = v
			}
			if v > high[axis] {
				high[axis] = v
			}
		}
	}
	return low, high
}

func (t *Tree) build(index uint32, lo, hi int) {
	n := &t.nodes[index]
	*n = node{lo: uint32(lo), hi: uint32(hi)}
	if hi-lo <= leafSize {
		for _, p := range t.points[lo:hi] {
			n.absorb(p, 0)
		}
		return
	}
	middle := lo + t.split(lo, hi)
	n.children = uint32(t.used.Add(2) - 2)
	if hi-lo >= parallelSize {
		cuts := [3]int{lo, middle, hi}
		t.pool.For(2, func(i int) { t.build(n.children+uint32(i), cuts[i], cuts[i+1]) })
	} else {
		t.build(n.children, lo, middle)
		t.build(n.children+1, middle, hi)
	}
	for _, child := range t.nodes[n.children:][:2] {
		n.absorb(child.centre, child.variance)
	}
}

// absorb merges a cluster into the node's centre, mass and variance.
func (n *node) absorb(c simd.Source, variance float32) {
	n.centre.Mass += c.Mass
	share := c.Mass / n.centre.Mass
	var gap float32
	for axis, v := range c.At {
		d := v - n.centre.At[axis]
		n.centre.At[axis] += share * d
		gap += d * d
	}
	n.variance = (1-share)*(n.variance+share*gap) + share*variance
}

// split partitions points at the middle of their longest side, and returns the size of the
// first part. Points that coincide are halved, so the tree always ends.
func (t *Tree) split(lo, hi int) int {
	points, rows := t.points[lo:hi], t.rows[lo:hi]
	low, high := bounds(points)
	axis := 0
	for a := range t.dims {
		if high[a]-low[a] > high[axis]-low[axis] {
			axis = a
		}
	}
	cut, below := (low[axis]+high[axis])/2, 0
	for i, p := range points {
		points[i], points[below] = points[below], p
		rows[i], rows[below] = rows[below], rows[i]
		below += simd.Bit(p.At[axis] < cut)
	}
	if below == 0 || below == len(points) {
		return len(points) / 2
	}
	return below
}

func (t *Tree) repelNode(dst []float32, n *node) float64 {
	switch size := n.hi - n.lo; {
	case size <= groupSize:
		return t.repelGroup(dst, n)
	case size < parallelSize/16:
		return t.repelNode(dst, &t.nodes[n.children]) + t.repelNode(dst, &t.nodes[n.children+1])
	}
	var z [2]float64
	t.pool.For(2, func(i int) { z[i] = t.repelNode(dst, &t.nodes[int(n.children)+i]) })
	return z[0] + z[1]
}

func (t *Tree) repelGroup(dst []float32, group *node) float64 {
	w := t.walks.Get()
	defer t.walks.Put(w)
	own := t.points[group.lo:group.hi]
	w.sources = append(w.sources[:0], own...)
	t.list(w, own, group)
	z := repel(t.kernels, w.forces[:], own, w.sources, t.dims, 0)
	for i, row := range t.rows[group.lo:group.hi] {
		copy(dst[int(row)*t.dims:][:t.dims], w.forces[i*t.dims:])
	}
	return z
}

// list adds to w.sources the nodes and points that stand for all outside a group, as the targets see them.
func (t *Tree) list(w *walk, targets []simd.Source, group *node) {
	low, high := bounds(targets)
	var middle, reach [3]float32
	for axis := range middle {
		middle[axis], reach[axis] = (low[axis]+high[axis])/2, (high[axis]-low[axis])/2
	}
	// Under a tail α, w changes over a squared distance of about 1 + d²/α, or α + d² if that is less.
	alpha := float32(tailOf(t.kernels))
	near, far := t.opening*min(alpha, 1), t.opening/max(alpha, 1)
	stack, sources := append(w.stack[:0], 0), w.sources
	for len(stack) > 0 {
		n := &t.nodes[stack[len(stack)-1]]
		stack = stack[:len(stack)-1]
		at := &n.centre.At
		dx, dy, dz := beyond(at[0]-middle[0], reach[0]), beyond(at[1]-middle[1], reach[1]), beyond(at[2]-middle[2], reach[2])
		switch holdsGroup := n.lo <= group.lo && group.hi <= n.hi; {
		case n == group:
		case !holdsGroup && n.variance < near+far*(dx*dx+dy*dy+dz*dz):
			sources = append(sources, n.centre)
		case n.children == 0:
			sources = append(sources, t.points[n.lo:n.hi]...)
		default:
			stack = append(stack, n.children+1, n.children)
		}
	}
	w.stack, w.sources = stack, sources
}

// beyond returns max(|offset| - reach, 0), with no branch.
func beyond(offset, reach float32) float32 {
	d := simd.Abs(offset) - reach
	return (d + simd.Abs(d)) / 2
}
