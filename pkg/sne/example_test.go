package sne_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/sneq/sneq/pkg/sne"
)

func Example() {
	x := mat.NewDense(4, 3, []float64{0, 0, 1, 0, 1, 1, 9, 8, 9, 9, 9, 9})
	result, err := sne.Embed(context.Background(), x, sne.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Y.Dims())
	// Output: 4 2
}

// With a store, a second call repeats only the stages that its options change.
func ExampleEmbed_store() {
	store, err := os.MkdirTemp("", "maps")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(store)

	x := blobs(200, 10, 4)
	for _, perplexity := range []float64{10, 40} {
		result, err := sne.Embed(context.Background(), x, sne.Options{Perplexity: perplexity, Store: store})
		if err != nil {
			log.Fatal(err)
		}
		var computed []string
		for _, stage := range result.Stages {
			if !stage.Cached {
				computed = append(computed, stage.Name)
			}
		}
		fmt.Println(computed)
	}
	// Output:
	// [ingest project partition neighbors affinities descent]
	// [affinities descent]
}

func ExampleProgress() {
	show := func(p sne.Progress) {
		if p.Stage == "descent" && p.Done%250 == 0 {
			fmt.Println(p.Done, "of", p.Total, p.Step)
		}
	}
	if _, err := sne.Embed(context.Background(), blobs(200, 10, 4), sne.Options{Progress: show}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 of 750 iterations
	// 250 of 750 iterations
	// 500 of 750 iterations
	// 750 of 750 iterations
}

func ExampleEmbed_invalid() {
	_, err := sne.Embed(context.Background(), blobs(31, 5, 2), sne.Options{Perplexity: 30})
	if errors.Is(err, sne.ErrInvalid) {
		fmt.Println(err)
	}
	// Output: --perplexity 30 cannot be met with 31 rows; the largest that can is 10
}
