package sne

import (
	"context"
	"errors"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/cluster/engine"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/temp"
)

// tempStores serve the jobs that name no store.
var tempStores = temp.Kind{Prefix: "sneq-store-"}

func newJob(x mat.Matrix, o Options) coordinator.Job {
	j := coordinator.Job{Input: table{x, "the matrix", o.Columns}, Options: o.job(), Source: "a Go matrix"}
	if o.Start != nil {
		j.Start = table{o.Start, "Options.Start", nil}
	}
	if o.NeighborIDs != nil {
		j.NeighborIDs = table{o.NeighborIDs, "Options.NeighborIDs", nil}
	}
	if o.Labels != nil {
		j.Annotate = func(rows int, _ dataset.Annotations) (dataset.Label, error) {
			if len(o.Labels) != rows {
				return dataset.Label{}, invalid.Errorf("Options.Labels has %d labels for %d rows; give one for each", len(o.Labels), rows)
			}
			return dataset.NewLabel("label", o.Labels), nil
		}
	}
	return j
}

func withEngine[T any](ctx context.Context, x mat.Matrix, o Options, use func(coordinator.Config, coordinator.Job) (T, error)) (result T, err error) {
	settings, j := o.settings(), newJob(x, o)
	settings.Source = j.Source
	if err := addWarmStart(&j, o); err != nil {
		return result, err
	}
	if o.Store == "" {
		if o.NATS != "" {
			return result, invalid.Errorf("Options.NATS needs the Store that its workers use")
		}
		tempStores.Sweep(os.TempDir())
		var release func()
		settings.Store, release, err = tempStores.Mkdir(os.TempDir())
		if err != nil {
			return result, err
		}
		defer release()
		defer func() { err = errors.Join(err, os.RemoveAll(settings.Store)) }()
	}
	e, err := engine.Start(ctx, settings, j.Options.Kernels)
	if err != nil {
		return result, err
	}
	defer e.Close()
	return use(e.Config, j)
}

func inSession[T any](ctx context.Context, x mat.Matrix, o Options, use func(*coordinator.Session) (T, error)) (T, error) {
	return withEngine(ctx, x, o, func(c coordinator.Config, j coordinator.Job) (T, error) {
		s := coordinator.Open(c, j)
		defer s.Close(ctx)
		return use(s)
	})
}
