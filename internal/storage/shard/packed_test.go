package shard_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/storage/shard"
)

func TestPackedListsKeepTheirIDsAndRoundTheirDistances(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for bits := 1; bits <= 32; bits++ {
		want := shard.PackedNeighbors{K: 1 + random.IntN(20)}
		for range 1 + random.IntN(5) {
			d := []float32{0, 1e-30, 1, 1e30}[random.IntN(4)]
			for range want.K {
				d *= 1 + float32(random.IntN(3))*random.Float32()
				want.IDs, want.Distances = append(want.IDs, random.Uint32()>>(32-bits)), append(want.Distances, d)
			}
		}
		var got shard.Neighbors
		must(t, shard.Get(t.Context(), put(t, &want), "a", &got))
		near := func(a, b float32) bool { return math.Abs(float64(a-b)) <= float64(b)/16384 }
		if got.K != want.K || !slices.Equal(got.IDs, want.IDs) || !slices.EqualFunc(got.Distances, want.Distances, near) {
			t.Fatalf("%+v came back as %+v", want, got)
		}
	}
}

func TestPackingChangesNoAffinityOrEdge(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 64 {
		p, edges := shard.PackedAffinities{Offsets: []int64{0}}, shard.Edges{}
		for row := range 4 {
			first := len(p.Columns)
			for range random.IntN(9) + row/3 {
				v := random.Float32()
				if trial%2 == 0 {
					v = math.Float32frombits(math.Float32bits(v) &^ 0xFFFF)
				}
				p.Columns, p.Values = append(p.Columns, random.Uint32()>>(trial/2)), append(p.Values, v)
				edges.Rows = append(edges.Rows, uint32(row<<(trial%17)))
			}
			slices.Sort(p.Columns[first:])
			p.Offsets = append(p.Offsets, int64(len(p.Columns)))
		}
		edges.Columns, edges.Values = p.Columns, p.Values
		var (
			gotP     shard.Affinities
			gotEdges shard.Edges
		)
		must(t, shard.Get(t.Context(), put(t, &p), "a", &gotP))
		must(t, shard.Get(t.Context(), put(t, &edges), "a", &gotEdges))
		if !reflect.DeepEqual(gotP, shard.Affinities(p)) || !reflect.DeepEqual(gotEdges, edges) {
			t.Fatalf("%+v came back as %+v, and its edges as %+v", p, gotP, gotEdges)
		}
	}
}

func TestPackedListsOfAMillionRowsTakeUnderFiveBytesANeighbour(t *testing.T) {
	random, lists := rand.New(rand.NewPCG(5, 6)), shard.PackedNeighbors{K: 150}
	for e := range 100 * lists.K {
		lists.IDs = append(lists.IDs, random.Uint32N(1e6))
		lists.Distances = append(lists.Distances, float32(40*math.Pow(float64(1+e%lists.K), 0.1)))
	}
	if size := len(put(t, &lists).data); size >= 5*len(lists.IDs) {
		t.Errorf("%d neighbours take %d bytes", len(lists.IDs), size)
	}
}
