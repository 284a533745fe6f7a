package coordinator

import (
	"context"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/storage/store"
)

// A stage is a graph.Stage that is put together from the parts of a run.
type stage struct {
	graph.Node
	run               *run
	spec              graph.Spec
	build             func(ctx context.Context) error
	facts             any
	find              func(ctx context.Context, s store.Store, prefix string) (string, error)
	interim           string
	announce          func()
	reason            func() string
	contentKey        *string
	disk, scratchDisk int64
}

// Spec implements graph.Stage.
func (s *stage) Spec() graph.Spec {
	spec := s.spec
	spec.Facts, spec.Variant, spec.Interim, spec.Disk, spec.ScratchDisk = s.facts, s.find, s.interim, s.disk, s.scratchDisk
	if s.announce != nil {
		spec.Announce = func(*graph.Notes) { s.announce() }
	}
	if s.reason != nil {
		spec.Reason = s.reason()
	}
	if s.contentKey != nil {
		spec.ContentKey = *s.contentKey
	}
	return spec
}

// Build implements graph.Stage.
func (s *stage) Build(ctx context.Context, env *graph.Env) error {
	s.run.env = env
	return s.build(ctx)
}

func (r *run) add(s *stage, name string, version int, options any, needs ...*stage) {
	s.run, s.spec = r, graph.Spec{Name: name, Version: version, Options: options}
	for _, need := range needs {
		s.spec.Needs = append(s.spec.Needs, need)
	}
	graph.Add(r.runner, s)
}
