package transpose

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// The small limits force overflow, dealing again, and rows that are too long to sort.
func TestRowsMatchADenseSum(t *testing.T) {
	const width = 40
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		rows := r.IntN(300)
		s := newSorter(int64(rows), limits{1 + r.IntN(4), 1 + r.IntN(200), 1 + r.IntN(500)})
		want := make([]float64, rows*width)
		for range r.IntN(20) * rows {
			row, column, value := r.IntN(1+r.IntN(rows)), r.IntN(width), r.NormFloat64()
			value = []float64{value, float64(float32(value)), float64(r.IntN(5) - 2), float64(tagFloat32 - 2 + r.IntN(5))}[r.IntN(4)]
			want[row*width+column] += value
			if err := s.Add(uint32(row), uint32(column), value); err != nil {
				t.Fatal(err)
			}
		}
		var got []float64
		err := s.Rows(t.Context(), func(columns []uint32, values []float64) error {
			row := make([]float64, width)
			for e, column := range columns {
				row[column] += values[e]
			}
			got = append(got, row...)
			return nil
		})
		if err != nil || s.Close() != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: the rows differ from the sums, with error %v", seed, err)
		}
	}
}

// BenchmarkColumns transposes counts of 20,000 genes that fill 3% of the matrix.
func BenchmarkColumns(b *testing.B) {
	for _, rows := range []uint32{50_000, 500_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			values := 0
			for b.Loop() {
				s, r := New(int64(rows)), rand.NewPCG(1, 2)
				for column := range uint32(20_000) {
					for row := column % 33; row < rows; row += 1 + uint32(r.Uint64()%65) {
						if err := s.Add(row, column, float64(1+row%4)); err != nil {
							b.Fatal(err)
						}
					}
				}
				err := s.Rows(b.Context(), func(columns []uint32, _ []float64) error {
					values += len(columns)
					return nil
				})
				if err != nil || s.Close() != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(values), "ns/value")
		})
	}
}
