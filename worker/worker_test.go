package worker

import (
	"context"
	"testing"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/task"
	"github.com/sneq/sneq/internal/testing/services"
)

// The tasks themselves are tested through whole jobs, in package coordinator.

func TestWorkerJoinsOnlyThePoolOfItsKernels(t *testing.T) {
	c := Config{NATS: services.NATS(t), Store: services.S3(t), Threads: 3, Kernels: "portable"}
	objects, err := store.Open(t.Context(), c.Store)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := queue.Connect(t.Context(), c.NATS, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var own queue.Peer
	c.Ready = func() {
		defer stop()
		for tries := 0; own.ID == "" && tries < 20; tries++ { // other tests' workers may answer sooner
			peers, _ := conn.Peers(ctx)
			for _, peer := range peers {
				if peer.About["store"] == c.Store {
					own = peer
				}
			}
		}
	}
	if err := Run(ctx, c); err != nil {
		t.Fatal(err)
	}
	if own.Threads != 3 || len(own.Pools) != 1 || own.Pools[0] != task.Pool(simd.ID(simd.Portable), objects) {
		t.Errorf("the worker shows itself as %+v", own)
	}
	if err := Run(ctx, c); err != nil {
		t.Errorf("a worker stopped as it started gave %v", err)
	}
}

func TestTasksThatCannotRunAreRefused(t *testing.T) {
	objects, err := store.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	local := NewLocal(objects, par.NewPool(1))
	defer local.Close()
	for _, empty := range []task.Task{{Kernels: "portable"}, {Kernels: "abacus", Work: &task.Train{}}} {
		if err := local.Run(t.Context(), []task.Task{empty}, func(int, task.Result) { t.Error("the task was done") }); err == nil {
			t.Errorf("%+v gave no error", empty)
		}
	}
}
