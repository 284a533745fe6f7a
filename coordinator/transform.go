package coordinator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/model"
	"github.com/sneq/sneq/internal/recipe"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/task"
)

// Placed are new rows on a model's map, in input order.
type Placed struct {
	Dims int
	Y    []float32
	// Label is the one that each row takes from its neighbours, and Shares its part of their vote.
	// Both are empty if the model has no label.
	Label  dataset.Label
	Shares []float32
	// Unfamiliar rows lie far from all of the model's.
	Unfamiliar []bool
	Report     job.TransformReport
}

// Transform places the job's input on a model's map. Of the job's options it takes only the kernels.
// The input may lack up to a share maxMissing of the columns that the model uses.
func (s *Session) Transform(ctx context.Context, m *model.File, maxMissing float64) (*Placed, error) {
	r := s.run
	if !(maxMissing >= 0 && maxMissing <= 1) {
		return nil, invalid.Errorf("--max-missing %g is out of range; give a share from 0 to 1", maxMissing)
	}
	if err := r.readInput(ctx); err != nil {
		return nil, err
	}
	if r.table.Rows == 0 {
		return nil, invalid.Errorf("the input has n = 0 rows of numbers; check that it is the right table")
	}
	if err := r.suitsModel(m.Header); err != nil {
		return nil, err
	}
	selection, missing, err := m.Match(r.table.names.features, r.table.Columns, maxMissing)
	if err != nil {
		return nil, err
	}
	if len(m.Features) == 0 || !r.table.HasFeatures {
		r.note("matched the columns by position, as there are no names to go by")
	} else if len(missing) > 0 {
		r.warn(fmt.Sprintf("the input lacks %d of the %d columns that the model uses: %s", len(missing), m.Projection.Width, model.Some(missing)))
	}

	imported := r.planImport(m)
	if r.kernels, err = job.Kernels(r.job.Options.Kernels); err != nil {
		return nil, err
	}
	index := func() (task.Index, int) { return m.Index(imported.object("")), m.Budget }
	nearest := r.planLookup(r.planApply(m, imported, selection), imported, index, m.Neighbors)
	place := &stage{}
	r.add(place, "place", 1, nil, &nearest.stage)
	out := r.table.blocks(place.object("placed"))
	place.build = func(ctx context.Context) error {
		t := task.Place{Neighbors: nearest.lists(), Known: imported.object(model.Known), Tail: m.Options.TailWeight, Out: out}
		return r.fill(ctx, "placing", out, same(task.Task{Place: &t}))
	}

	var placed *Placed
	err = r.mending(ctx, func() error {
		if err := r.ensure(ctx, place); err != nil {
			return err
		}
		return r.charge(place, func() (err error) {
			placed, err = r.loadPlaced(ctx, m, out)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	report := &placed.Report
	if m.Label == "" {
		r.note("the model has no label to transfer; sneq embed --labels gives it one")
	}
	r.note(fmt.Sprintf("flagged %d of %d rows as unfamiliar; about %g%% of rows like the model's own would be",
		report.UnfamiliarRows, out.Rows, math.Round(1000*(1-familiarShare))/10))
	report.Rows, report.Columns, report.MissingColumns, report.Options = out.Rows, r.table.Columns, missing, m.Options
	report.Seconds, report.Stages, report.Notes = time.Since(r.began).Seconds(), r.costs(), r.notes
	return placed, nil
}

// suitsModel refuses an input whose values are of another kind than the model's.
func (r *run) suitsModel(m model.Header) error {
	switch t := r.table; {
	case dataset.Fitted(m.Matrix) && t.SingleCell:
		return invalid.Errorf("the model is of %s and the input has genes, and components that were fitted apart do not match; "+
			"make the model with --use X, or pick a matrix that was projected on the model's axes with --use", m.Matrix)
	case m.Normalised && t.SingleCell && t.shape().Counts:
		return invalid.Errorf("the input has raw counts, and the model is of values that were already normalised; " +
			"prepare the input in the same way, or make the model from raw counts")
	}
	return r.table.suits(m.Projection.Recipe.Kind)
}

// planImport returns the stage that copies a model into the store, where the workers can read it.
func (r *run) planImport(m *model.File) *stage {
	s := &stage{reason: func() string { return "the store does not have this model" }}
	r.add(s, "model", 1, map[string]string{"sha256": m.Hash})
	s.build = func(ctx context.Context) error {
		names := m.Members()
		return r.Pool.Try(len(names), func(i int) error {
			member := model.Empty(names[i])
			if err := m.Get(names[i], member); err != nil {
				return err
			}
			return shard.Put(ctx, r.store, s.object(names[i]), member)
		})
	}
	return s
}

// planApply returns a project stage that fits nothing, and takes the model's projection.
func (r *run) planApply(m *model.File, imported *stage, selection recipe.Selection) *source {
	s, p := &source{count: r.table.Rows}, m.Projection
	columns := fmt.Sprintf("%x", sha256.Sum256(arrow.GetBytes(selection.Sources)))
	r.add(&s.stage, "project", 1, map[string]string{"match of columns": columns}, &r.table.stage, imported)
	facts := &projectFacts{Projection: p}
	s.facts, s.announce = facts, func() { r.warnOfZeros(facts.ZeroRows, p) }
	s.build = func(ctx context.Context) error {
		t := task.Project{
			Input: task.Input{Values: r.table.values(), Recipe: p.Recipe, Selection: s.object(model.Selection), Sparse: p.Sparse, Normalise: p.Normalise},
			Frame: task.Frame{Mean: imported.object(model.Mean), Scale: p.Scale},
			Axes:  imported.object(model.Axes), Reduce: p.Components > 0, Leading: s.leading(), Out: s.rows(),
		}
		if err := shard.Put(ctx, r.store, t.Input.Selection, (*shard.Selection)(&selection)); err != nil {
			return err
		}
		results, err := r.each(ctx, "projecting", t.Out.Blocks(), same(task.Task{Project: &t}))
		facts.ZeroRows = oddRows(results)
		return err
	}
	return s
}

func (r *run) loadPlaced(ctx context.Context, m *model.File, from task.Table) (*Placed, error) {
	all := &Placed{Dims: m.Options.Dims}
	if m.Label != "" {
		all.Label = dataset.Label{Name: m.Label, Levels: m.Levels}
	}
	for block := range from.Blocks() {
		var part shard.Placed
		if err := shard.Get(ctx, r.store, from.Object(block), &part); err != nil {
			return nil, err
		}
		if all.Y = append(all.Y, part.Y...); m.Label != "" {
			all.Label.Codes, all.Shares = append(all.Label.Codes, part.Codes...), append(all.Shares, part.Shares...)
		}
		for _, strangeness := range part.Strangeness {
			unfamiliar := strangeness > m.Unfamiliar
			if all.Unfamiliar = append(all.Unfamiliar, unfamiliar); unfamiliar {
				all.Report.UnfamiliarRows++
			}
		}
	}
	return all, nil
}
