package model

import (
	"math"

	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/numeric/novelty"
	"github.com/sneq/sneq/internal/numeric/recipe"
	"github.com/sneq/sneq/internal/storage/shard"
)

// Limits judge new rows by what the projection discards. Format 1 has none.
type Limits struct {
	// Scale is that of the input's values.
	Scale *novelty.Scale `json:"scale,omitempty"`
	// Cells is set for a model of counts or their logarithms, which has Profiles.
	Cells *novelty.CellLimits `json:"cells,omitempty"`
	// Residual is set for any other with principal components. A row that lies farther from their span is flagged.
	Residual *float32 `json:"residual,omitempty"`
}

// CellShare returns the share of known cells that Limits.Cells may flag, which is less where strangeness flags some too.
func CellShare(r recipe.Recipe) float64 {
	if r.Kind == recipe.Counts {
		return novelty.CellShare
	}
	return novelty.CellShare / 2
}

// UsesStrangeness is false where profiles take its place. The components of scaled genes move with a cell's depth
// and with its table's list of genes.
func (h Header) UsesStrangeness() bool {
	return h.Limits.Cells == nil || h.Projection.Recipe.Kind != recipe.Counts
}

// FlaggedShare is the most of the rows like the model's own that its tests are set to flag between them.
func (h Header) FlaggedShare() (share float64) {
	if h.UsesStrangeness() {
		share += novelty.StrangeShare
	}
	if h.Limits.Cells != nil {
		share += CellShare(h.Projection.Recipe)
	}
	if h.Limits.Residual != nil {
		share += novelty.ResidualShare
	}
	return share
}

// TakesCounts reports whether the model was made from raw counts.
func (h Header) TakesCounts() bool {
	if h.Format == 1 {
		return h.Projection.Recipe.Kind == recipe.Counts && !h.Normalised
	}
	scale := h.Limits.Scale
	return h.Limits.Cells != nil && !h.Limits.Cells.Logs && scale != nil && (scale.Whole || scale.Peak.Most > novelty.MaxLog)
}

// Scale returns the scale of the model's input, or nil if it is not known. A model of format 1 has
// no record of it, but one that kept its columns has its input, centred and after the recipe.
func (f *File) Scale() (*novelty.Scale, error) {
	p := f.Projection
	reversible := p.Recipe.Kind != recipe.Counts && p.Components == 0 && !p.Normalise
	if f.Format > 1 || !reversible {
		return f.Limits.Scale, nil
	}
	var mean shard.Numbers
	if err := f.Get(Mean, &mean); err != nil {
		return nil, err
	}
	var sizes []float32
	whole := true
	err := f.eachBlock(func(points []float32) {
		rows := matrix.Rows{Width: p.Width, Values: make([]float64, len(points))}
		for i, v := range points {
			raw := undo(p.Recipe, float64(v)/p.Scale+mean.Values[i%p.Width])
			rows.Values[i], whole = raw, whole && math.Abs(raw-math.Round(raw)) < 0.01
		}
		sizes = novelty.Sizes(sizes, rows, nil)
	})
	scale := novelty.NewScale(sizes, whole)
	scale.Whole = whole && scale.Peak.Median >= 1
	return &scale, err
}

// undo returns the value that a recipe made v from.
func undo(r recipe.Recipe, v float64) float64 {
	const most = 700
	switch r.Kind {
	case recipe.Log1p:
		return elementary.Expm1(min(v, most))
	case recipe.Arcsinh:
		return r.Cofactor * (elementary.Exp(min(v, most)) - elementary.Exp(min(-v, most))) / 2
	}
	return v
}

// eachBlock visits the model's rows, as they are searched.
func (f *File) eachBlock(visit func(points []float32)) error {
	rows := f.Index("").Rows
	for block := range rows.Blocks() {
		var points shard.Points
		if err := f.Get(rows.Object(block), &points); err != nil {
			return err
		}
		visit(points.Values)
	}
	return nil
}
