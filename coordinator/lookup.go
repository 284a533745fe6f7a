package coordinator

import (
	"context"

	"github.com/sneq/sneq/internal/task"
)

// The lookup stage finds, for each row of one table, its nearest rows in another.
type lookup struct {
	stage
	queries *source
}

// planLookup takes the index, and the budget to search it with, once the reference stage is ready.
func (r *run) planLookup(queries *source, reference *stage, index func() (task.Index, int), k int) *lookup {
	s := &lookup{queries: queries}
	r.add(&s.stage, "lookup", 1, map[string]int{"neighbors": k}, &queries.stage, reference)
	s.disk = int64(queries.count) * 8 * int64(k)
	s.build = func(ctx context.Context) error {
		t := task.Search{Queries: queries.rows(), K: k, Out: s.lists()}
		t.Index, t.Budget = index()
		return r.env.Fill(ctx, "searching", t.Out, &t)
	}
	return s
}

func (s *lookup) lists() task.Table { return s.queries.rows().At(s.Object("lists")) }
