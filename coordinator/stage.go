package coordinator

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// A stage is a node of a job's graph. Its results are an entry in the store: a folder of
// objects, complete once it has a manifest.
type stage struct {
	blocking task.Blocking
	recipe   shard.Recipe
	// key stands for the results in the recipes of later stages.
	key string
	// entry is the folder. find, if set, may change it to another that serves as well.
	entry string
	find  func(ctx context.Context) error
	needs []*stage
	// build writes the entry's objects and fills facts, which the manifest keeps.
	build func(ctx context.Context) error
	facts any
	// interim, if set, is the prefix of objects that are needed only until the manifest is written.
	interim string
	// announce, if set, tells the user of the facts, whether they are fresh or cached.
	announce func()
	// reason, if set, may say why the store cannot serve, where comparing recipes would not.
	reason func() string
	// These estimate the bytes that building keeps in the store, and uses as scratch.
	disk, scratchDisk int64

	ready bool
	cost  job.Stage
}

// add keys a stage and makes it part of the run. A stage's version is raised whenever
// the same inputs and options would give it other bytes.
func (r *run) add(s *stage, name string, version int, options any, needs ...*stage) {
	s.blocking = r.Blocking
	s.recipe, s.needs = shard.Recipe{Stage: name, Version: version, Inputs: []string{}, Options: options}, needs
	if r.kernels != nil {
		s.recipe.Kernels = simd.ID(r.kernels)
	}
	for _, need := range needs {
		s.recipe.Inputs = append(s.recipe.Inputs, need.key)
	}
	s.key = s.recipe.Key()
	s.entry, s.cost = name+"/"+s.key, job.Stage{Name: name, Cached: true}
	r.stages = append(r.stages, s)
}

// object returns the name of one of the entry's objects.
func (s *stage) object(name string) string { return s.entry + "/" + name }

// ensure makes a stage ready, and those that it needs, from the store where it can.
func (r *run) ensure(ctx context.Context, s *stage) error {
	for _, need := range s.needs {
		if err := r.ensure(ctx, need); err != nil {
			return err
		}
	}
	if s.ready {
		return nil
	}
	if err := r.charge(s, func() error { return r.loadOrBuild(ctx, s) }); err != nil {
		return err
	}
	s.ready, s.cost.Key = true, s.key
	switch {
	case r.dry:
	case !s.cost.Cached:
		r.Log.Info(s.recipe.Stage+" done", "seconds", math.Round(1000*s.cost.Seconds)/1000, "store_bytes", s.cost.StoreBytes, "not_reused", s.cost.Reason)
	case !slices.Contains(r.complete, s.entry):
		r.Log.Info(s.recipe.Stage + " reused from the store")
	}
	if !slices.Contains(r.complete, s.entry) {
		r.complete = append(r.complete, s.entry)
	}
	if s.announce != nil {
		s.announce()
	}
	return nil
}

// look pins a stage's entry and reads its facts, or else notes why the store cannot serve it.
func (r *run) look(ctx context.Context, s *stage) (found bool, err error) {
	if s.find != nil {
		if err := s.find(ctx); err != nil {
			return false, err
		}
	}
	r.pin.Add(ctx, s.entry)
	err = shard.GetJSON(ctx, r.store, s.object(shard.ManifestName), &shard.Manifest{Facts: s.facts})
	if _, absent := errors.AsType[*shard.Damaged](err); !absent {
		return err == nil, err
	}
	s.cost.Cached, s.cost.Reason = false, r.whyNot(ctx, s)
	return false, nil
}

func (r *run) loadOrBuild(ctx context.Context, s *stage) error {
	if found, err := r.look(ctx, s); found || err != nil {
		return err
	}
	if err := r.checkMemory(s); err != nil {
		return err
	}
	r.makeWay(s)
	r.sweepScratch(ctx)
	r.checkRoom(s)
	defer r.removeScratch(ctx)
	if err := s.build(ctx); err != nil {
		return err
	}
	// An interrupt at this point must not throw the whole stage away.
	lasting, cancel := withGrace(ctx)
	defer cancel()
	if err := shard.PutJSON(lasting, r.store, s.object(shard.ManifestName), shard.Manifest{Recipe: s.recipe, Facts: s.facts}); err != nil {
		return err
	}
	r.discard(ctx, s.interim)
	return nil
}

// charge adds the time and traffic of some work to a stage's cost.
func (r *run) charge(s *stage, work func() error) error {
	r.current = s
	start, before := time.Now(), r.store.Traffic()
	err := work()
	after := r.store.Traffic()
	s.cost.Seconds += time.Since(start).Seconds()
	s.cost.StoreBytes += after.Bytes - before.Bytes
	s.cost.StoreRequests += after.Requests - before.Requests
	return err
}
