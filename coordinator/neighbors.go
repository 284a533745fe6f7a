package coordinator

import (
	"context"
	"fmt"
	"path"
	"strconv"

	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/task"
)

const (
	// Lists are stored at least this long, which serves perplexities up to 50.
	leastLength = 150
	// Up to sharedLength, the budget is tuned at tunedLength whatever the length asked for.
	// The candidates are then the same, so a short list is an exact prefix of a long one.
	sharedLength = 300
	tunedLength  = 90
	// targetRecall is the share of true neighbours that the budget is tuned to find.
	targetRecall = 0.98
	// budgetFloor is the fewest candidates for each neighbour that the budget is tuned at.
	budgetFloor = 10
)

// The neighbors stage finds each row's nearest rows. Its key leaves out the lists' length, which is
// in the entry's name, so that any entry with lists long enough will do.
type neighbors struct {
	stage
	neighborsFacts
	*run
	partition *partition
	options   neighborsOptions
	wanted    int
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

func (r *run) planNeighbors(p *partition, o job.Options) *neighbors {
	s := &neighbors{run: r, partition: p, options: neighborsOptions{Search: o.Search}, wanted: o.Neighbors}
	if o.Search != "exact" {
		if s.options.TunedAt = tunedLength; o.Neighbors > sharedLength {
			s.options.TunedAt = o.Neighbors
		}
	}
	r.add(&s.stage, "neighbors", 1, s.options, &p.stage)
	s.find, s.build, s.facts = s.findLongEnough, s.search, &s.neighborsFacts
	s.announce = func() {
		if o.Search != "exact" {
			r.note(fmt.Sprintf("searched %d candidates for each row, which finds %.1f%% of the true neighbours of a sample", s.Budget, 100*s.Recall))
		}
	}
	return s
}

func (s *neighbors) lists() task.Table { return s.partition.index().Rows.At(s.object("lists")) }

// findLongEnough picks the complete entry with the shortest lists that serve, or else names a new one.
func (s *neighbors) findLongEnough(ctx context.Context) error {
	prefix := "neighbors/" + s.key + "-"
	objects, err := s.store.List(ctx, prefix)
	s.Length = min(max(s.wanted, leastLength), s.lists().Rows-1)
	for _, object := range objects {
		length, _ := strconv.Atoi(path.Dir(object.Name[len(prefix):]))
		if path.Base(object.Name) == shard.ManifestName && length >= s.wanted {
			s.Length = length
			break
		}
	}
	s.entry = fmt.Sprintf("%s%05d", prefix, s.Length)
	return err
}

func (s *neighbors) search(ctx context.Context) error {
	index := s.partition.index()
	s.Budget, s.Recall = index.Rows.Rows, 1
	if k := s.options.TunedAt; k > 0 {
		tune := task.Tune{Index: index, K: min(k, index.Rows.Rows-1), Floor: budgetFloor * k, Target: targetRecall}
		results, err := s.each(ctx, "measuring recall", 1, same(task.Task{Tune: &tune}))
		if err != nil {
			return err
		}
		s.Budget, s.Recall = results[0].Budget, results[0].Recall
	}
	search := task.Search{Index: index, Queries: index.Rows, K: s.Length, Budget: s.Budget, Out: s.lists()}
	return s.fill(ctx, "searching", search.Out, same(task.Task{Search: &search}))
}
