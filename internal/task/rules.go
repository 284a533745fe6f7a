package task

import (
	"cmp"
	"math"

	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/force"
	"github.com/sneq/sneq/internal/numeric/novelty"
	"github.com/sneq/sneq/internal/storage/shard"
)

const (
	maxRows    = math.MaxInt32
	maxColumns = 1 << 20
	// attempt is the scratch folder of any attempt at a stage.
	attempt = "scratch/*/*/"
)

// rules has every field of a message that is not a bool or a plain struct, as Type.Field. A field that
// is not here fails every message of its kind.
var rules = map[string]rule{
	"Task.Kernels": among(job.Choices["kernels"]...), "Task.Block": within(0, maxRows),

	"Stored.Table": among("ingest/*/values", attempt+"genes"), "Stored.SparseWidth": within(0, maxColumns),
	"Recipe.Kind": among(job.Choices["recipe"]...), "Recipe.Cofactor": within(0, 1e6),
	"Input.Selection": among("", "project/*/selection.arrow"),
	"Input.HeldOut":   within(0, Folds),
	"Frame.Mean":      among("project/*/mean.arrow", "model/*/mean.arrow", attempt+"mean.arrow"), "Frame.Scale": within(0, math.MaxFloat64),
	"Tally.Out":   among(attempt + "tally"),
	"Prepare.Out": among(attempt + "genes"),
	"Moments.Out": among(attempt + "moments"),
	"Scatter.Out": among(attempt + "scatter-*"), "Scatter.Directions": among("", attempt+"directions-*.arrow"),
	"Project.Axes": among("project/*/axes.arrow", "model/*/axes.arrow"),
	"Project.Out":  among("project/*/rows"), "Project.Leading": among("project/*/leading"),

	"Train.Rows": unsorted, "Train.Sample": among(attempt + "sample"), "Train.Out": among(attempt + "centres*.arrow"),
	"Assign.Rows":    among("project/*/rows", "sample/*/rows", attempt+"sample"),
	"Assign.Centres": among(attempt + "centres*.arrow"), "Assign.Out": among(attempt + "nearest*"),
	"Deal.Rows": unsorted, "Deal.Places": among("partition/*/places"), "Deal.Out": among(attempt + "dealt"),
	"Batches.From": among(attempt+"dealt*", attempt+"partial*"), "Batches.Spans": within(0, math.MaxInt64),
	"Regroup.Out": among("partition/*/rows"),

	"Index.Rows": among("partition/*/rows", "model/*/rows"), "Index.Cells": among("partition/*/cells.arrow", "model/*/cells.arrow"),
	"Tune.K": neighbours, "Tune.Exact": among(attempt + "exact.arrow"), "Tune.Budget": within(0, maxRows),
	"Search.Queries": among("partition/*/rows", "project/*/rows"), "Search.K": neighbours, "Search.Budget": within(1, maxRows),
	"Search.Out":   among("neighbors/*/lists", "lookup/*/lists"),
	"Nearest.Base": within(0, 1), "Nearest.K": neighbours, "Nearest.Out": among("neighbors/*/lists"),

	"Calibrate.Neighbors": among("neighbors/*/lists"), "Calibrate.K": neighbours, "Calibrate.Perplexities": within(0, job.MaxNeighbors),
	"Calibrate.Out": among(attempt + "partial"), "Calibrate.Least": within(0, 1), "Calibrate.Keep": among("affinities/*/p-conditional"),
	"Merge.Partial": within(0, math.MaxInt64), "Merge.Out": among("affinities/*/p"),
	"Place.Neighbors": among("lookup/*/lists"), "Place.Known": among("model/*/known.arrow"), "Place.Tail": tail,
	"Place.Out": among("place/*/placed"),

	"Raw.Columns": among("", attempt+"columns.arrow"), "Sizes.Out": among(attempt + "sizes"),
	"Profile.Members": among(attempt + "nearest"), "Profile.Clusters": within(1, novelty.MaxClusters),
	"Profile.Out":      among(attempt + "profiles"),
	"Compare.Profiles": among("model/*/profiles.arrow"), "Compare.Members": among(attempt + "nearest"), "Compare.Out": scores,
	"Residuals.Axes": among("model/*/axes.arrow", attempt+"axes.arrow"), "Residuals.Out": scores,

	"Forces.Kernels": among(job.Choices["kernels"]...), "Forces.P": among("affinities/*/p"),
	"Forces.First": within(0, maxRows), "Forces.End": within(1, maxRows), "Forces.Dims": within(1, 3), "Forces.Tail": tail,
	"Forces.Round": among(force.StudentRound, force.PullRound, force.BackgroundPullRound, force.GaussianSumRound, force.MixtureRound), "Forces.Images": within(0, job.MaxImages),
	"Forces.Background": within(-math.MaxFloat64, math.MaxFloat64), "Forces.Thinning": within(0, 1),
	"Call.Stream": among("*"), "Call.Number": within(0, math.MaxInt64),
}

var (
	unsorted   = among("project/*/rows", "sample/*/rows")
	scores     = among("place/*/scores", attempt+"scores")
	neighbours = within(1, job.MaxNeighbors)
	tail       = within(0.1, 100)
)

// agrees reports whether the fields of one kind of task, each valid alone, fit each other and the block.
func agrees(kind any, block int) bool {
	// has requires tables that are cut into the same blocks, the task's among them.
	has := func(first Table, others ...Table) bool {
		for _, other := range others {
			if other.At("") != first.At("") {
				return false
			}
		}
		return block < first.Blocks()
	}
	// spans requires that each block of out is made of whole shards of in.
	spans := func(out Table, in Stored) bool {
		return has(out) && out.Rows == in.Table.Rows && out.BlockRows%in.Table.BlockRows == 0
	}
	// whole is spans for a task that writes something of every row.
	whole := func(out Table, in Input) bool { return spans(out, in.Values) && in.HeldOut == 0 }
	// covers requires that each shard of in lies within one block of members.
	covers := func(members Table, in Stored) bool {
		return members.Rows == in.Table.Rows && members.BlockRows%in.Table.BlockRows == 0
	}
	dealt := func(out Table, b Batches) bool { return has(out, b.From) && len(b.Spans) == out.Blocks() }

	switch t := kind.(type) {
	case *Tally:
		return spans(t.Out, t.Counts)
	case *Prepare:
		return whole(t.Out, t.Input) && t.Out.BlockRows == BlockRows(0) && t.Input.Selection != ""
	case *Moments:
		return whole(t.Out, t.Input)
	case *Scatter:
		return spans(t.Out, t.Input.Values) && (t.Directions != "" || !t.Input.Sparse)
	case *Project:
		return whole(t.Out, t.Input) && has(t.Out, t.Leading) && (t.Reduce || !t.Input.Sparse)
	case *Train:
		return block == 0 && t.Sample == Sample(t.Sample.Prefix, t.Rows) && (t.After == nil || has(t.Sample, t.After.Out))
	case *Assign:
		return has(t.Rows, t.Out)
	case *Deal:
		return has(t.Rows, t.Places, t.Out)
	case *Regroup:
		return dealt(t.Out, t.Dealt)
	case *Tune:
		return (block == 1 || block == 0 && t.Budget == 0) && t.K < t.Index.Rows.Rows
	case *Search:
		return has(t.Queries, t.Out) && t.K <= t.Index.Rows.Rows
	case *Nearest:
		return spans(t.Out, t.Distances) && t.K < t.Out.Rows && (t.IDs == nil || t.IDs.SparseWidth+t.Distances.SparseWidth == 0 && t.IDs.Table.At("") == t.Distances.Table.At(""))
	case *Calibrate:
		return has(t.Neighbors, t.Out, *cmp.Or(t.Keep, &t.Out)) && len(t.Perplexities) >= 1 && len(t.Perplexities) <= job.MaxScales
	case *Merge:
		return dealt(t.Out, t.Reverse) && t.Partial != shard.Span{}
	case *Place:
		return has(t.Neighbors, t.Out)
	case *Sizes:
		return spans(t.Out, t.Raw.Values)
	case *Profile:
		return spans(t.Out, t.Raw.Values) && covers(t.Members, t.Raw.Values) && t.Raw.Columns == ""
	case *Compare:
		return spans(t.Out, t.Raw.Values) && (t.Members == nil || covers(*t.Members, t.Raw.Values))
	case *Residuals:
		return whole(t.Out, t.Input)
	case *Forces:
		if t.Round == force.GaussianSumRound || t.Round == force.MixtureRound {
			if !t.Exact || t.Images == 0 || t.P.Rows*t.Images > job.MaxGaussianPoints {
				return false
			}
		}
		return t.First < t.End && t.End <= t.P.Blocks() && (!t.Exact || t.P.Rows <= job.MaxExactRows)
	}
	return false
}
