package coordinator

import (
	"context"
	"fmt"
	"path"
	"strconv"

	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/task"
)

const (
	// Lists are stored at least this long, which serves perplexities up to 50.
	leastLength = 150
	// Up to sharedLength, the budget is tuned at tunedLength whatever the length asked for.
	// The candidates are then the same, so a short list is an exact prefix of a long one.
	sharedLength = 300
	tunedLength  = 90
)

// The neighbors stage finds each row's nearest rows. Its key leaves out the lists' length, which is
// in the entry's name, so that any entry with lists long enough will do.
type neighbors struct {
	stage
	neighborsFacts
	*run
	options neighborsOptions
	rows    int
	// A list needs wanted neighbours, and a new one gets fresh. shorter is the longest that is stored but too short.
	wanted, fresh, shorter int
}

type neighborsOptions struct {
	Search string `json:"search"`
	// TunedAt is the length at which the budget is chosen. Exact search has none.
	TunedAt int `json:"tuned_at,omitempty"`
}

type neighborsFacts struct {
	Length int     `json:"length"`
	Budget int     `json:"budget"`
	Recall float64 `json:"recall"`
}

// expect tells the run of a map to come, so that one search serves as many as it can, and its memory is counted.
func (r *run) expect(o job.Options) {
	r.maps = append(r.maps, o)
	if o.Neighbors <= sharedLength || o.Search == "exact" {
		r.longest = max(r.longest, o.Neighbors)
	}
}

// newNeighbors returns a stage without its build, for rows that have at most so many neighbours.
func (r *run) newNeighbors(o neighborsOptions, rows, wanted, most int, needs ...*stage) *neighbors {
	s := &neighbors{run: r, options: o, rows: rows, wanted: wanted, fresh: min(max(wanted, leastLength, r.longest), most)}
	r.add(&s.stage, "neighbors", 1, o, needs...)
	s.find, s.facts, s.disk = s.findLongEnough, &s.neighborsFacts, int64(rows)*8*int64(s.fresh)
	s.reason = func() string {
		if s.shorter == 0 {
			return ""
		}
		return fmt.Sprintf("the stored lists have %d neighbours, and %d are needed", s.shorter, wanted)
	}
	return s
}

func (r *run) planNeighbors(p *partition, o job.Options) *neighbors {
	options, rows := neighborsOptions{Search: o.Search}, p.source.count
	if o.Search != "exact" {
		if options.TunedAt = tunedLength; o.Neighbors > sharedLength {
			options.TunedAt = o.Neighbors
		}
	}
	s := r.newNeighbors(options, rows, o.Neighbors, rows-1, &p.stage)
	s.build = func(ctx context.Context) error { return s.search(ctx, p.index()) }
	s.announce = func() {
		if o.Search != "exact" {
			r.note(fmt.Sprintf("searched %d candidates for each of %d rows, which finds %.1f%% of the true neighbours of a sample", s.Budget, rows, 100*s.Recall))
		}
	}
	return s
}

func (s *neighbors) lists() task.Table {
	return task.Table{Prefix: s.Object("lists"), Rows: s.rows, BlockRows: s.Blocking.BlockRows(s.rows)}
}

// findLongEnough picks the complete entry with the shortest lists that serve, or else names a new one.
func (s *neighbors) findLongEnough(ctx context.Context, in store.Store, prefix string) (string, error) {
	objects, err := in.List(ctx, prefix)
	s.Length, s.shorter = s.fresh, 0
	for _, object := range objects {
		if path.Base(object.Name) != shard.ManifestName {
			continue
		}
		length, _ := strconv.Atoi(path.Dir(object.Name[len(prefix):]))
		if length >= s.wanted {
			s.Length = length
			break
		}
		s.shorter = length
	}
	return fmt.Sprintf("%05d", s.Length), err
}

func (s *neighbors) search(ctx context.Context, index task.Index) error {
	s.Budget, s.Recall = index.Rows.Rows, 1
	if s.options.TunedAt > 0 {
		if err := s.tune(ctx, index); err != nil {
			return err
		}
	}
	search := task.Search{Index: index, Queries: index.Rows, K: s.Length, Budget: s.Budget, Out: s.lists()}
	return s.env.Fill(ctx, "searching", search.Out, &search)
}

// tune chooses the budget on one sample, and measures its recall on another. The two exact searches run side by side.
func (s *neighbors) tune(ctx context.Context, index task.Index) error {
	tune := task.Tune{Index: index, K: min(s.options.TunedAt, index.Rows.Rows-1), Exact: s.env.Scratch("exact.arrow")}
	results, err := s.env.Each(ctx, "choosing a budget", 2, &tune)
	if err != nil {
		return err
	}
	s.Budget, tune.Budget = results[0].Budget, results[0].Budget
	return s.env.Submit(ctx, "measuring recall", []task.Task{{Work: &tune, Block: 1}}, func(_ int, r task.Result) { s.Recall = r.Recall })
}
