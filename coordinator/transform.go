package coordinator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/feature"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/recipe"
	"github.com/sneq/sneq/internal/storage/model"
	"github.com/sneq/sneq/internal/storage/shard"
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
	// Unfamiliar rows are unlike all of the model's.
	Unfamiliar []bool
	Report     job.TransformReport
}

// A placing is a run that puts its input on a model's map.
type placing struct {
	*run
	model *model.File
	match model.Match
	// recipe prepares the new rows. Their values are checked against the model's unless the user gave it.
	recipe  recipe.Recipe
	checked bool

	imported  *stage
	projected *source
	facts     appliedFacts
}

type appliedFacts struct {
	projectFacts
	// Doubt, if set, is the evidence that the input may have had the recipe already.
	Doubt string `json:"doubt,omitempty"`
}

// Transform places the job's input on a model's map. Of the job's options it takes the kernels, and a recipe
// other than job.Auto. The columns that the input lacks may carry a share maxMissing of the model's variance.
func (s *Session) Transform(ctx context.Context, m *model.File, maxMissing float64) (*Placed, error) {
	p := &placing{run: s.run, model: m}
	if !(maxMissing >= 0 && maxMissing <= 1) {
		return nil, invalid.Errorf("--max-missing %g is out of range; give a share from 0 to 1", maxMissing)
	}
	if err := p.chooseRecipe(); err != nil {
		return nil, err
	}
	if err := p.readInput(ctx); err != nil {
		return nil, err
	}
	if p.table.Rows == 0 {
		return nil, invalid.Errorf("the input has n = 0 rows of numbers; check that it is the right table")
	}
	if err := p.suitsModel(); err != nil {
		return nil, err
	}
	if err := p.matchColumns(maxMissing); err != nil {
		return nil, err
	}
	placed, err := p.place(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.settleDoubt(placed.Report.UnfamiliarRows); err != nil {
		return nil, err
	}
	p.describe(&placed.Report)
	return placed, nil
}

func (p *placing) matchColumns(maxMissing float64) (err error) {
	names := p.table.names
	p.match, err = p.model.Match(feature.List{Names: names.features, Aliases: names.aliases}, p.table.Columns, maxMissing)
	switch missing := p.match.Missing; {
	case err != nil:
	case len(p.model.Features) == 0 || !p.table.HasFeatures:
		p.note("matched the columns by position, as there are no names to go by")
	case len(missing) > 0:
		p.warn(fmt.Sprintf("the input lacks %d of the %d columns that the model uses: %s; they carry %.3g%% of its variance",
			len(missing), p.model.Projection.Width, model.Some(missing), 100*p.match.Lost))
	}
	return err
}

func (p *placing) place(ctx context.Context) (placed *Placed, err error) {
	m := p.model
	p.planImport()
	p.runner.Kernels, err = job.Kernels(p.job.Options.Kernels)
	if err != nil {
		return nil, err
	}
	p.planApply()
	index := func() (task.Index, int) { return m.Index(p.imported.Object("")), m.Budget }
	nearest := p.planLookup(p.projected, p.imported, index, m.Neighbors)
	place := &stage{}
	p.add(place, "place", 2, nil, &nearest.stage)
	out, scores := p.table.blocks(place.Object("placed")), p.table.blocks(place.Object("scores"))
	place.build = func(ctx context.Context) error {
		t := task.Place{Neighbors: nearest.lists(), Known: p.imported.Object(model.Known), Tail: m.Options.TailWeight, Out: out}
		if err := p.env.Fill(ctx, "placing", out, &t); err != nil {
			return err
		}
		return p.score(ctx, scores)
	}
	err = p.runner.WithRepair(ctx, func() error {
		if err := p.runner.Ensure(ctx, place); err != nil {
			return err
		}
		return p.runner.Charge(place, func(*graph.Env) (err error) {
			placed, err = p.load(ctx, out, scores)
			return err
		})
	})
	return placed, err
}

// describe tells the user of the verdicts, and fills in the report.
func (p *placing) describe(report *job.TransformReport) {
	m := p.model
	if m.Label == "" {
		p.note("the model has no label to transfer; sneq embed --labels gives it one")
	}
	p.note(fmt.Sprintf("flagged %d of %d rows as unfamiliar; up to about %.2g%% of rows like the model's own would be",
		report.UnfamiliarRows, p.table.Rows, 100*m.FlaggedShare()))
	if m.Format == 1 {
		p.note("the model has format 1, whose flag is weaker: it misses what principal components discard, such as a new cell type " +
			"in counts; run its sneq embed --model command again to renew it")
	}
	report.Provenance = p.provenance()
	report.Label, report.Options, report.MissingColumns = m.Label, m.Options, p.match.Missing
	report.Rows, report.Columns = p.table.Rows, p.table.Columns
	report.Seconds, report.Stages, report.Notes = time.Since(p.began).Seconds(), p.runner.Costs(), p.runner.Notes.List()
}

// planImport adds the stage that copies the model into the store, where the workers can read it.
func (p *placing) planImport() {
	m, s := p.model, &stage{reason: func() string { return "the store does not have this model" }}
	p.add(s, "model", 1, map[string]string{"sha256": m.Hash})
	s.build = func(ctx context.Context) error {
		names := m.Members()
		return p.Pool.Try(len(names), func(i int) error {
			member := model.Empty(names[i])
			if err := m.Get(names[i], member); err != nil {
				return err
			}
			return shard.Put(ctx, p.runner.Store, s.Object(names[i]), member)
		})
	}
	p.imported = s
}

// planApply adds a project stage that fits nothing, and takes the model's projection. The check of the
// scale comes first in it, so an entry in the store has passed.
func (p *placing) planApply() {
	s, projection := &source{count: p.table.Rows}, p.model.Projection
	p.add(&s.stage, "project", 1, map[string]any{
		"match of columns": fmt.Sprintf("%x", sha256.Sum256(arrow.GetBytes(p.match.Places))),
		"recipe":           p.recipe.Kind, "cofactor": p.recipe.Cofactor, "check of scale": p.checksScale(),
	}, &p.table.stage, p.imported)
	p.facts.Projection = projection
	s.facts, s.announce = &p.facts, func() { p.warnOfZeros(p.facts.ZeroRows, projection) }
	s.build = func(ctx context.Context) error {
		if err := p.checkScale(ctx); err != nil {
			return err
		}
		t := task.Project{
			Input: p.input(), Frame: p.frame(), Axes: p.imported.Object(model.Axes), Reduce: projection.Components > 0,
			Leading: s.leading(), Out: s.rows(),
		}
		if err := shard.Put(ctx, p.runner.Store, t.Input.Selection, (*shard.Selection)(&p.match.Selection)); err != nil {
			return err
		}
		results, err := p.env.Each(ctx, "projecting", t.Out.Blocks(), &t)
		p.facts.ZeroRows = graph.OddRows(results)
		return err
	}
	p.projected = s
}

// input is the new rows as they go into the model's projection.
func (p *placing) input() task.Input {
	return task.Input{
		Values: p.table.values(), Recipe: p.recipe, Selection: p.projected.Object(model.Selection),
		Sparse: p.model.Projection.Sparse, Normalise: p.model.Projection.Normalise,
	}
}

func (p *placing) frame() task.Frame {
	return task.Frame{Mean: p.imported.Object(model.Mean), Scale: p.model.Projection.Scale}
}

func (p *placing) load(ctx context.Context, from, scores task.Table) (*Placed, error) {
	m := p.model
	all := &Placed{Dims: m.Options.Dims}
	if m.Label != "" {
		all.Label = dataset.Label{Name: m.Label, Levels: m.Levels}
	}
	for block := range from.Blocks() {
		var part shard.Placed
		if err := shard.Get(ctx, p.runner.Store, from.Object(block), &part); err != nil {
			return nil, err
		}
		unfamiliar, err := p.judge(ctx, scores, block, part.Strangeness)
		if err != nil {
			return nil, err
		}
		all.Y, all.Unfamiliar = append(all.Y, part.Y...), append(all.Unfamiliar, unfamiliar...)
		if m.Label != "" {
			all.Label.Codes, all.Shares = append(all.Label.Codes, part.Codes...), append(all.Shares, part.Shares...)
		}
	}
	for _, unfamiliar := range all.Unfamiliar {
		if unfamiliar {
			all.Report.UnfamiliarRows++
		}
	}
	return all, nil
}
