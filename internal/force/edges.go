package force

import (
	"github.com/sneq/sneq/internal/affinity"
	"github.com/sneq/sneq/internal/par"
	"github.com/sneq/sneq/internal/simd"
)

// Edges is a block of P's rows, laid out for the attraction kernel at 4 bytes an edge.
// It is read-only, and so safe to share.
type Edges struct {
	first int
	tiles []tile
	whole int // tiles past this many hold the rest of any row that is too long for one
}

// A tile is a run of rows that reads few enough positions for 16-bit columns. Those
// positions are gathered into a table, which also keeps them in cache.
type tile struct {
	reads  []uint32 // the rows in the table, the tile's own first
	ends   []uint32
	groups []simd.EdgeGroup
}

// NewEdges lays out the rows of p, which are part of a matrix over n rows.
// It keeps n × pᵢⱼ, and leaves out edges for which that is below simd.MinWeight.
func NewEdges(pool *par.Pool, p affinity.Rows, n int) *Edges {
	type span struct {
		row     int
		offsets []int64
	}
	var spans, overflow []span
	for lo := 0; lo < p.Len(); {
		hi := lo + 1
		for hi < p.Len() && p.Offsets[hi+1]-p.Offsets[lo]+int64(hi+1-lo) <= simd.TableSize {
			hi++
		}
		offsets := p.Offsets[lo : hi+1]
		if hi == lo+1 {
			const most = simd.TableSize - 1
			start, end := offsets[0], offsets[1]
			offsets = []int64{start, min(start+most, end)}
			for start += most; start < end; start += most {
				overflow = append(overflow, span{lo, []int64{start, min(start+most, end)}})
			}
		}
		spans = append(spans, span{lo, offsets})
		lo = hi
	}
	all := append(spans, overflow...)
	tiles := make([]tile, len(all))
	pool.For(len(all), func(i int) {
		tiles[i] = newTile(affinity.Rows{First: p.First + all[i].row, Offsets: all[i].offsets, Columns: p.Columns, Values: p.Values}, float32(n))
	})
	return &Edges{first: p.First, tiles: tiles, whole: len(spans)}
}

func newTile(p affinity.Rows, scale float32) tile {
	places := placeTables.Get()
	defer placeTables.Put(places)
	places.reset()
	groups := 0
	for i := range p.Len() {
		places.of(uint32(p.First + i))
		groups += max(par.Count(int(p.Offsets[i+1]-p.Offsets[i]), simd.Lanes), 1)
	}
	t := tile{ends: make([]uint32, p.Len()), groups: make([]simd.EdgeGroup, groups)}
	var used uint
	put := func(place uint16, w simd.Weight) {
		group := &t.groups[used/simd.Lanes]
		group.Columns[used%simd.Lanes], group.Weights[used%simd.Lanes] = place, w
		used++
	}
	for i := range t.ends {
		start := used
		columns, values := p.Row(i)
		for e, j := range columns {
			if v := values[e] * scale; v >= simd.MinWeight {
				put(places.of(j), simd.NewWeight(v))
			}
		}
		for used == start || used%simd.Lanes != 0 {
			put(uint16(i), 0)
		}
		t.ends[i] = uint32(used / simd.Lanes)
	}
	t.reads = append([]uint32(nil), places.rows...)
	return t
}

// A placeTable numbers rows in order of first sight, by open addressing.
type placeTable struct {
	rows  []uint32
	slots [2 * simd.TableSize]uint32 // a place plus one, or 0 when free
}

var placeTables par.Scratch[placeTable]

func (t *placeTable) reset() {
	t.rows = t.rows[:0]
	clear(t.slots[:])
}

func (t *placeTable) of(row uint32) uint16 {
	for slot := row * 0x9E3779B1 >> 15; ; slot = (slot + 1) % uint32(len(t.slots)) {
		place := t.slots[slot]
		if place == 0 {
			t.rows = append(t.rows, row)
			place = uint32(len(t.rows))
			t.slots[slot] = place
		}
		if t.rows[place-1] == row {
			return uint16(place - 1)
		}
	}
}

// Reads calls visit for every row whose position Attract reads, some more than once.
func (e *Edges) Reads(visit func(row uint32)) {
	for _, t := range e.tiles {
		for _, row := range t.reads {
			visit(row)
		}
	}
}

// Bytes returns the memory that e holds.
func (e *Edges) Bytes() int {
	bytes := 0
	for _, t := range e.tiles {
		bytes += 4*(cap(t.reads)+len(t.ends)) + 4*simd.Lanes*cap(t.groups)
	}
	return bytes
}
