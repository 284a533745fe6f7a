package coordinator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"
	"golang.org/x/sync/errgroup"

	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/task"
)

// The ingest stage streams the input into shards. Its entry is found by the input's fingerprint,
// which skips parsing. Its key is the hash of the values alone, so equal tables share every later
// stage, whatever their format, ids and labels.
type ingest struct {
	stage
	ingestFacts
	*run
	input Input
}

type ingestFacts struct {
	Values    string   `json:"values"`
	Rows      int      `json:"rows"`
	Columns   int      `json:"columns"`
	BlockRows int      `json:"block_rows"`
	HasIDs    bool     `json:"has_ids"`
	IDName    string   `json:"id_name"`
	Labels    []string `json:"labels"`
	ReadNotes []string `json:"notes"`
}

// ingest makes the first stage ready. The others cannot be keyed until it is.
func (r *run) ingest(ctx context.Context, j Job) (*ingest, error) {
	s := &ingest{run: r, input: j.Input}
	var fingerprint string
	err := r.charge(&s.stage, func() (err error) {
		fingerprint, err = j.Input.Fingerprint(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	hashing := s.cost.Seconds
	r.add(&s.stage, "ingest", 1, map[string]string{"fingerprint": fingerprint})
	s.cost.Seconds, s.build, s.facts = hashing, s.read, &s.ingestFacts
	s.announce = func() {
		s.key, s.cost.Key = s.Values, s.Values
		r.Log.Info(fmt.Sprintf("read %d rows × %d columns", s.Rows, s.Columns))
		r.note(s.ReadNotes...)
	}
	return s, r.mending(ctx, func() error {
		if err := r.ensure(ctx, &s.stage); err != nil || j.Annotate == nil || s.Rows < 2 {
			return err
		}
		annotations, err := s.annotations(ctx)
		if err != nil {
			return err
		}
		return j.Annotate(s.Rows, annotations)
	})
}

func (s *ingest) values() task.Table {
	return task.Table{Prefix: s.object("values"), Rows: s.Rows, BlockRows: s.BlockRows}
}

func (s *ingest) read(ctx context.Context) error {
	writers, writing := errgroup.WithContext(ctx)
	writers.SetLimit(min(s.Pool.Threads(), inFlight))
	var (
		block  shard.Numbers
		hashes []*[sha256.Size]byte
	)
	flush := func() {
		full, name, hash := block, s.values().Object(len(hashes)), new([sha256.Size]byte)
		block.Values, hashes = nil, append(hashes, hash)
		writers.Go(func() error {
			*hash = sha256.Sum256(arrow.GetBytes(full.Values))
			return shard.Put(writing, s.store, name, &full)
		})
	}
	table, err := s.input.Read(writing, func(row []float64) error {
		if block.Values == nil {
			s.BlockRows = ingestBlockRows(len(row))
			block = shard.Numbers{Width: len(row), Values: make([]float64, 0, s.BlockRows*len(row))}
		}
		for _, v := range row {
			block.Values = append(block.Values, v+0) // -0 becomes 0
		}
		if len(block.Values) == cap(block.Values) {
			flush()
		}
		return nil
	}, func(done, total int64) { s.progress("reading", int(done), int(total)) })
	if err == nil && block.Values != nil {
		flush()
	}
	if err = cmp.Or(writers.Wait(), err); err != nil {
		if errors.Is(err, invalid.Err) {
			err = errors.Join(err, s.removeAll(ctx, s.object(""), ""))
		}
		return err
	}

	all := sha256.New()
	all.Write(fmt.Appendln(nil, table.Rows, table.Columns))
	for _, hash := range hashes {
		all.Write(hash[:])
	}
	s.Values, s.Rows, s.Columns, s.ReadNotes = hex.EncodeToString(all.Sum(nil)[:16]), int(table.Rows), table.Columns, table.Notes
	return s.putAnnotations(ctx, table.Annotations)
}

// ingestBlockRows is a power of two that divides every task.BlockRows, and keeps a wide block small.
func ingestBlockRows(columns int) int {
	rows := task.BlockRows(0)
	for rows > 1 && rows*columns > 1<<20 {
		rows /= 2
	}
	return rows
}

// annotationShards ties the objects that hold ids and labels to the fields of a.
func (s *ingest) annotationShards(a *dataset.Annotations) map[string]shard.Shard {
	shards := map[string]shard.Shard{}
	if s.HasIDs {
		shards[s.object("ids.arrow")] = (*shard.Text)(&a.IDs)
	}
	for i := range a.Labels {
		shards[s.object(fmt.Sprintf("label-%d-levels.arrow", i))] = (*shard.Text)(&a.Labels[i].Levels)
		shards[s.object(fmt.Sprintf("label-%d-codes.arrow", i))] = (*shard.Codes)(&a.Labels[i].Codes)
	}
	return shards
}

func (s *ingest) putAnnotations(ctx context.Context, a dataset.Annotations) error {
	s.HasIDs, s.IDName, s.Labels = a.IDs != nil, a.IDName, nil
	for _, label := range a.Labels {
		s.Labels = append(s.Labels, label.Name)
	}
	for name, part := range s.annotationShards(&a) {
		if err := shard.Put(ctx, s.store, name, part); err != nil {
			return err
		}
	}
	return nil
}

func (s *ingest) annotations(ctx context.Context) (dataset.Annotations, error) {
	a := dataset.Annotations{IDName: s.IDName}
	for _, name := range s.Labels {
		a.Labels = append(a.Labels, dataset.Label{Name: name})
	}
	for name, part := range s.annotationShards(&a) {
		if err := shard.Get(ctx, s.store, name, part); err != nil {
			return a, err
		}
	}
	return a, nil
}
