//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sneq/sneq/internal/storage/store"
)

const projecting, searching = "PUT .*/scratch/.*/projected-", "PUT .*/neighbors/.*/lists-"

func checkpoint(iteration int) string { return fmt.Sprintf("PUT .*/checkpoint-%07d", iteration) }

// everyStage has a request from the midst of each stage. The descent has one as P is loaded, and one later.
var everyStage = []string{
	"PUT .*/ingest/.*/values-", "PUT .*/scratch/.*/scatter-", projecting, "PUT .*/partition/.*/rows-", searching,
	"PUT .*/affinities/.*/p-", "GET .*/affinities/.*/p-", checkpoint(5),
}

// at returns a trap for each request.
func at(requests []string, spring func(by *process)) (traps []trap) {
	for _, request := range requests {
		traps = append(traps, trap{request, func(by *process, _ *http.Request) handler { spring(by); return nil }})
	}
	return traps
}

func answer(request string, h handler) trap {
	return trap{request, func(*process, *http.Request) handler { return h }}
}

func refuse(status int) handler {
	return func(w http.ResponseWriter, r *http.Request) bool {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(status)
		return true
	}
}

func hangUp(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }

// stall says nothing until the client gives up.
func stall(_ http.ResponseWriter, r *http.Request) bool {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
	return true
}

// hold keeps a request waiting until something is so, and lets others pass.
func hold(request string, until func() bool) trap {
	return answer(request, func(http.ResponseWriter, *http.Request) bool {
		for deadline := time.Now().Add(time.Minute); !until() && time.Now().Before(deadline); {
			time.Sleep(20 * time.Millisecond)
		}
		return false
	})
}

// meet keeps jobs waiting at a request until all have made it.
func meet(jobs int, request string) []trap {
	var arrived atomic.Int64
	wait := hold(request, func() bool { return arrived.Load() == int64(jobs) })
	return slices.Repeat([]trap{{request, func(by *process, r *http.Request) handler {
		arrived.Add(1)
		return wait.spring(by, r)
	}}}, jobs)
}

// replace signals the worker that made a request, or else the oldest, and starts another.
func (s *site) replace(signal syscall.Signal) func(by *process) {
	return func(by *process) {
		i := max(slices.Index(s.workers, by), 0)
		_ = s.workers[i].Process.Signal(signal)
		s.workers = slices.Delete(s.workers, i, i+1)
		s.addWorker()
	}
}

// signalCoordinator signals it at a request, which never reaches the store.
func (s *site) signalCoordinator(request string, signal syscall.Signal) trap {
	return trap{request, func(*process, *http.Request) handler {
		_ = s.coordinator.Process.Signal(signal)
		return stall
	}}
}

// spoilShards runs a job, and harms a shard of each stage just as it is read. Each must be made again.
func (s *site) spoilShards(job string, harm func(objects store.Store, name string) error) {
	objects, err := store.Open(s.Context(), s.store)
	if err != nil {
		s.Fatal(err)
	}
	var traps []trap
	want := "(?s)"
	for _, shard := range []string{"ingest/.*/values-", "project/.*/axes", "scratch/.*/projected-", "partition/.*/rows-",
		"neighbors/.*/lists-", "affinities/.*/p-"} {
		want += "making a store object again[^\n]*" + shard + ".*"
		traps = append(traps, trap{"GET .*/" + shard, func(_ *process, r *http.Request) handler {
			if err := harm(objects, strings.TrimPrefix("s3:/"+r.URL.Path, s.store+"/")); err != nil {
				s.Error(err)
			}
			return nil
		}})
	}
	s.embed(job, 0, want, traps...)
}
