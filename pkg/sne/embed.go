package sne

import (
	"context"
	"errors"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/engine"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
)

// ErrInvalid matches, through errors.Is, every error that comes of bad input or options.
var ErrInvalid = invalid.Err

// A Report is the record of a run: its cost KL, the resolved options, and each stage's time.
// It marshals to the JSON that the command's --report writes.
type Report = job.Report

// A Result is a map and the record of its run.
type Result struct {
	// Y has a row for each row of the input, in the same order.
	Y *mat.Dense
	Report
}

// Embed maps the rows of x, which must not change during the call. It stops soon after ctx ends.
func Embed(ctx context.Context, x mat.Matrix, o Options) (result *Result, err error) {
	j := coordinator.Job{Input: matrix{x}, Options: o.job()}
	err = withEngine(ctx, o, func(e *engine.Engine) error {
		done, err := coordinator.Run(ctx, e.Config, j)
		if err == nil {
			result = &Result{Y: dense(done.Y, done.Dims), Report: done.Report}
		}
		return err
	})
	return result, err
}

func withEngine(ctx context.Context, o Options, use func(*engine.Engine) error) (err error) {
	settings := o.settings()
	if o.Store == "" {
		if o.NATS != "" {
			return invalid.Errorf("Options.NATS needs the Store that its workers use")
		}
		if settings.Store, err = os.MkdirTemp("", "sneq-store-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(settings.Store)) }()
	}
	e, err := engine.Start(ctx, settings, o.job().Kernels)
	if err != nil {
		return err
	}
	defer e.Close()
	return use(e)
}

func dense(y []float32, dims int) *mat.Dense {
	wide := make([]float64, len(y))
	for i, v := range y {
		wide[i] = float64(v)
	}
	return mat.NewDense(len(y)/dims, dims, wide)
}
