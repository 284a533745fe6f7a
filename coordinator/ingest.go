package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/numeric/survey"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
	"github.com/sneq/sneq/internal/version"
)

// The ingest stage streams an input into shards. Its entry is found by the input's fingerprint,
// which skips parsing. Its key is the hash of the values alone, so equal tables share every later
// stage, whatever their format, ids and labels.
type ingest struct {
	stage
	ingestFacts
	*run
	input Input
	// names is set once they have been read, from the input or the store.
	names *names
}

type ingestFacts struct {
	Values    string `json:"values"`
	Rows      int    `json:"rows"`
	Columns   int    `json:"columns"`
	BlockRows int    `json:"block_rows"`
	Sparse    bool   `json:"sparse"`
	valueFacts
	verdicts
	FilteredOut int64        `json:"filtered_out,omitempty"`
	Matrix      string       `json:"matrix,omitempty"`
	SingleCell  bool         `json:"single_cell"`
	HasFeatures bool         `json:"has_features"`
	HasAliases  bool         `json:"has_aliases,omitempty"`
	HasIDs      bool         `json:"has_ids"`
	IDName      string       `json:"id_name"`
	Labels      []labelFacts `json:"labels"`
	ReadNotes   []string     `json:"notes"`
}

type labelFacts struct {
	Name    string `json:"name"`
	Numeric bool   `json:"numeric"`
}

// names are all the text of a table.
type names struct {
	dataset.Annotations
	features, aliases []string
}

// readInput ingests the job's input, and hands its annotations over.
func (r *run) readInput(ctx context.Context) (err error) {
	if r.table != nil {
		return nil
	}
	if r.table, err = r.ingest(ctx, r.job.Input); err != nil {
		return err
	}
	r.Log.Info(fmt.Sprintf("read %d rows × %d columns", r.table.Rows, r.table.Columns))
	r.note(r.table.ReadNotes...)
	r.keepSources()
	if out := r.table.FilteredOut; out > 0 {
		r.note(fmt.Sprintf("--min-counts and --min-genes leave out %d of %d rows", out, out+int64(r.table.Rows)))
	}
	if r.job.Annotate != nil && r.table.Rows > 0 {
		r.label, err = r.job.Annotate(r.table.Rows, r.table.names.Annotations)
	}
	if err == nil && r.job.Notes != nil {
		r.note(r.job.Notes()...)
	}
	return err
}

// provenance follows readInput.
func (r *run) provenance() job.Provenance {
	return job.Provenance{Version: version.String(), Inputs: r.job.Paths, Matrix: r.table.Matrix, Label: r.label.Name, FilteredRows: r.table.FilteredOut}
}

// ingest makes an input's stage ready. Those that read it cannot be keyed until it is.
func (r *run) ingest(ctx context.Context, input Input) (*ingest, error) {
	s := &ingest{run: r, input: input}
	var fingerprint string
	err := r.runner.Charge(&s.stage, func(*graph.Env) (err error) {
		fingerprint, err = input.Fingerprint(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	r.add(&s.stage, "ingest", 2, map[string]string{"fingerprint": fingerprint})
	s.build, s.facts = s.read, &s.ingestFacts
	s.reason = func() string { return "the store does not have this input, read in this way" }
	s.contentKey = &s.Values
	return s, r.runner.WithRepair(ctx, func() error {
		if err := r.runner.Ensure(ctx, &s.stage); err != nil || s.names != nil {
			return err
		}
		return r.runner.Charge(&s.stage, func(*graph.Env) error { return s.loadNames(ctx) })
	})
}

func (s *ingest) values() task.Stored {
	values := task.Stored{Table: task.Table{Prefix: s.Object("values"), Rows: s.Rows, BlockRows: s.BlockRows}}
	if s.Sparse {
		values.SparseWidth = s.Columns
	}
	return values
}

// blocks has the rows in the blocks that later stages use.
func (s *ingest) blocks(prefix string) task.Table {
	return task.Table{Prefix: prefix, Rows: s.Rows, BlockRows: s.Blocking.BlockRows(s.Rows)}
}

func (s *ingest) shape() job.Table {
	return job.Table{Rows: s.Rows, Columns: s.Columns, SingleCell: s.SingleCell, Counts: s.Counts}
}

func (s *ingest) read(ctx context.Context) error {
	w := newBlockWriter(ctx, s.runner.Store, s.Blocking, s.values().Table, min(s.Pool.Threads(), graph.InFlight))
	var sample survey.Sample
	add := func(row matrix.Row) error {
		sample.Add(row)
		return w.add(row)
	}
	table, err := s.input.Read(w.ctx, add, func(done, total int64) { s.env.Progress("reading", int(done), int(total)) })
	if err = cmp.Or(w.close(err == nil), err); err != nil {
		if errors.Is(err, invalid.Err) {
			s.env.Discard(ctx, s.Object(""))
		}
		return err
	}
	s.ingestFacts = ingestFacts{
		Rows: int(table.Rows), Columns: table.Columns, BlockRows: w.out.BlockRows, Sparse: w.block.Sparse(), SingleCell: table.SingleCell,
		Matrix: table.Matrix, HasFeatures: table.Features != nil, HasAliases: table.Aliases != nil,
		HasIDs: table.IDs != nil, IDName: table.IDName, ReadNotes: table.Notes, FilteredOut: table.FilteredOut,
	}
	s.Values, s.valueFacts, s.disk = w.total()
	for _, label := range table.Labels {
		s.Labels = append(s.Labels, labelFacts{label.Name, label.Numeric})
	}
	s.names = &names{table.Annotations, table.Features, table.Aliases}
	s.judge(&sample, table)
	for name, part := range s.nameShards(s.names) {
		if err := shard.Put(ctx, s.runner.Store, name, part); err != nil {
			return err
		}
	}
	return nil
}

// nameShards ties the objects that hold text to the fields of n.
func (s *ingest) nameShards(n *names) map[string]shard.Shard {
	shards := map[string]shard.Shard{}
	if s.HasFeatures {
		shards[s.Object("features.arrow")] = (*shard.Text)(&n.features)
	}
	if s.HasAliases {
		shards[s.Object("aliases.arrow")] = (*shard.Text)(&n.aliases)
	}
	if s.HasIDs {
		shards[s.Object("ids.arrow")] = (*shard.Text)(&n.IDs)
	}
	if s.FilteredOut > 0 && s.Rows > 0 {
		shards[s.Object("kept.arrow")] = (*shard.Codes)(&n.Kept)
	}
	for i := range n.Labels {
		shards[s.Object(fmt.Sprintf("label-%d-levels.arrow", i))] = (*shard.Text)(&n.Labels[i].Levels)
		shards[s.Object(fmt.Sprintf("label-%d-codes.arrow", i))] = (*shard.Codes)(&n.Labels[i].Codes)
	}
	return shards
}

func (s *ingest) loadNames(ctx context.Context) error {
	n := &names{Annotations: dataset.Annotations{IDName: s.IDName, FilteredOut: s.FilteredOut}}
	for _, label := range s.Labels {
		n.Labels = append(n.Labels, dataset.Label{Name: label.Name, Numeric: label.Numeric})
	}
	for name, part := range s.nameShards(n) {
		if err := shard.Get(ctx, s.runner.Store, name, part); err != nil {
			return err
		}
	}
	s.names = n
	return nil
}
