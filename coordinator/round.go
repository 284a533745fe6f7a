package coordinator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// maxLosses is how many workers one block may lose in a round. Without a bound, blocks that are too
// large for the workers would crash each new one for ever. A worker that comes back did not crash,
// so its next loss counts a tenth.
const maxLosses = 10

// An answer is how a call to a worker ended.
type answer struct {
	share
	reply
	err error
}

// A round gathers the sums for one map. It asks again only for the blocks that are missing.
type round struct {
	*crew
	f    task.Forces
	y    []float32
	sums *task.Sums

	done     []bool
	asked    map[share]bool // and not yet answered
	answers  chan answer
	calls    sync.WaitGroup
	clock    clock
	losers   map[int][]string // the workers lost with each block
	failures map[int]int      // of each block
}

func (r *round) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer r.calls.Wait() // the calls read the map
	defer cancel()
	r.refresh()
	for ticks := time.Tick(r.beat / 10); slices.Contains(r.done, false); {
		r.arrange(r.f)
		r.askHolders(ctx)
		if len(r.asked) == 0 && len(r.loading) == 0 {
			if err := r.roster.watch(ctx, true); err != nil {
				return err
			}
			continue
		}
		var err error
		select {
		case a := <-r.answers:
			err = r.takeSums(ctx, a)
		case a := <-r.loads:
			if r.endLoad(a) {
				err = r.judge(ctx, a)
			}
		case <-ticks:
			r.benchSlow(&r.clock)
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	r.settle(&r.clock)
	return nil
}

// askHolders asks for each missing block that its holder has not been asked for.
func (r *round) askHolders(ctx context.Context) {
	wanted := slices.Clone(r.holder)
	for block := range wanted {
		if r.done[block] {
			wanted[block] = ""
		}
	}
	for s := range r.asked {
		for block := s.first; block < s.end; block++ {
			if wanted[block] == s.worker {
				wanted[block] = ""
			}
		}
	}
	for _, s := range sharesOf(wanted) {
		r.asked[s] = true
		r.clock.start(s)
		r.calls.Go(func() {
			got, err := r.ask(ctx, s, r.f, r.y)
			select {
			case r.answers <- answer{s, got, err}:
			case <-ctx.Done():
			}
		})
	}
}

// takeSums may write a block twice, with the same bytes.
func (r *round) takeSums(ctx context.Context, a answer) error {
	delete(r.asked, a.share)
	r.clock.stop(a.share, a.err == nil)
	if a.err == nil {
		_, part := r.sums.Part(r.f, r.f.First+a.first, r.f.First+a.end)
		a.err = part.SetBody(r.f, a.body)
	}
	for block := a.first; block < a.end && a.err == nil; block++ {
		r.done[block] = true
	}
	return r.judge(ctx, a)
}

// judge counts a call's traffic and acts on its failure. It returns an error if the job must end.
func (r *round) judge(ctx context.Context, a answer) error {
	r.sums.Traffic.Bytes += a.traffic.Bytes
	r.sums.Traffic.Requests += a.traffic.Requests
	if a.err == nil {
		return nil
	}
	// Even after damage its blocks are loaded again, so that it shows once more that it has the job's store.
	r.lose(a.worker)
	if _, damaged := errors.AsType[*shard.Damaged](a.err); damaged {
		return a.err
	}
	if reason, declined := errors.AsType[queue.Declined](a.err); declined {
		if err := r.declined(ctx, a.worker, reason.Error()); !errors.Is(err, errNoWitness) {
			return err
		}
		return nil
	}
	if link, slow := errors.AsType[*queue.SlowLink](a.err); slow {
		r.roster.dismiss(a.worker, fmt.Sprintf("%v; move its host %s, the coordinator or NATS to a faster link, or run without --nats",
			link, r.roster.host(a.worker)))
		return nil
	}
	lost := errors.Is(a.err, queue.ErrPeerLost)
	if lost {
		r.roster.drop(a.worker)
	} else {
		r.roster.bench(a.worker, "a worker failed; its blocks go to any others", "error", a.err)
	}
	for block := a.first; block < a.end; block++ {
		if lost {
			r.losers[block] = append(r.losers[block], a.worker)
		} else {
			r.failures[block]++
		}
		losses := len(r.losers[block])
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(r.losers[block])))); distinct+(losses-distinct)/10 >= maxLosses {
			return fmt.Errorf("one round of forces lost its workers %d times; look in the workers' logs for a crash or a lack of memory", losses)
		}
		if r.failures[block] == queue.MaxFailures {
			return fmt.Errorf("%w (tried %d times, last by worker %s)", a.err, queue.MaxFailures, a.worker)
		}
	}
	return nil
}
