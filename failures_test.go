//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
)

// failures each take a site with two workers to the map of a job.
var failures = map[string]func(s *site, job string){
	"a worker killed in every stage": func(s *site, job string) {
		s.embed(job, 0, "worker lost", at(everyStage, s.replace(syscall.SIGKILL))...)
	},
	"the coordinator killed in every stage": func(s *site, job string) {
		for _, request := range everyStage {
			s.embed(job, -1, "", s.signalCoordinator(request, syscall.SIGKILL))
		}
		s.embed(job, 0, "resumed from the checkpoint at iteration 4\n")
	},
	"workers frozen, and one thawed": func(s *site, job string) {
		var frozen *process
		s.embed(job, 0, "worker lost|worker is slow", slices.Concat(
			at([]string{searching}, func(by *process) { frozen = by; s.replace(syscall.SIGSTOP)(by) }),
			at([]string{"GET .*/affinities/.*/p-"}, s.replace(syscall.SIGSTOP)),
			at([]string{checkpoint(5)}, func(*process) { _ = frozen.Process.Signal(syscall.SIGCONT) }))...)
	},
	"workers drained": func(s *site, job string) {
		var drained []*process
		s.embed(job, 0, "", at([]string{searching, "GET .*/affinities/.*/p-"}, func(by *process) {
			drained = append(drained, by)
			s.replace(syscall.SIGTERM)(by)
		})...)
		for _, w := range drained {
			<-w.ended
			if !w.ProcessState.Success() || !strings.Contains(w.output(), "draining") {
				s.Errorf("a worker ended with %v, or did not drain", w.ProcessState)
			}
		}
	},
	"every worker killed": func(s *site, job string) {
		s.embed(job+" --wait-for-workers 10s", 1, "(?s)saved a checkpoint.*sneq: no worker answered for 10s",
			at([]string{checkpoint(5)}, func(*process) { s.killWorkers() })...)
		s.locked(s.addWorker)
		s.embed(job, 0, "resumed from the checkpoint at iteration 5\n")
	},
	"the broker wiped": func(s *site, job string) {
		s.embed(job, 0, "reconnected to NATS", at([]string{searching, checkpoint(5)}, func(*process) {
			s.nats.kill()
			s.startBroker()
		})...)
	},
	"the broker frozen": func(s *site, job string) {
		s.embed(job, 0, "", at([]string{searching, checkpoint(5)}, func(*process) { s.nats.freeze(8 * time.Second) })...)
	},
	"the coordinator interrupted": func(s *site, job string) {
		s.embed(job, 1, "sneq: interrupted", s.signalCoordinator(searching, syscall.SIGTERM))
		s.embed(job, 1, "(?s)saved a checkpoint.*sneq: interrupted", s.signalCoordinator(checkpoint(5), syscall.SIGTERM))
		s.embed(job, 0, "resumed from the checkpoint at iteration 5\n")
	},
	"the coordinator frozen for longer than it would wait for workers": func(s *site, job string) {
		s.embed(job+" --wait-for-workers 20s", 0, "", at([]string{searching}, func(*process) { s.coordinator.freeze(22 * time.Second) })...)
	},
	"no workers, and then one": func(s *site, job string) {
		s.killWorkers()
		s.embed(job+" --wait-for-workers 1s", 1, "sneq: no worker answered for 1s.*start one with: sneq worker")
		s.locked(func() { s.coordinator = s.start("map.csv", job) })
		s.coordinator.awaitText(s.T, "waiting up to 5m0s for a worker")
		s.locked(s.addWorker)
		s.await(s.coordinator, 0, "")
	},
	"a worker joins the descent": func(s *site, job string) {
		// Only a call that fails makes a worker count as lost, so its death shows that it had a share.
		s.workers[1].kill()
		s.embed(job, 0, "worker lost", slices.Concat(
			at([]string{checkpoint(2)}, func(*process) { s.addWorker() }),
			[]trap{
				hold(checkpoint(3), func() bool { return strings.Count(s.coordinator.output(), "worker found") >= 2 }),
				hold(checkpoint(4), func() bool { return strings.Contains(s.workers[2].output(), "summing forces") }),
			},
			at([]string{checkpoint(8)}, func(*process) { s.workers[2].kill() }))...)
	},
	"a worker on another S3 server": strayWorker,
	"two coordinators on one job": func(s *site, job string) {
		var rival *process
		s.locked(func() {
			s.traps = slices.Concat(meet(2, "PUT .*/ingest/.*/values-00000"), meet(2, checkpoint(5)))
			s.coordinator, rival = s.start("map.csv", job), s.start("rival.csv", job)
		})
		s.await(s.coordinator, 0, "")
		s.await(rival, 0, "")
		s.wantMap("rival.csv", s.read("map.csv"))
	},
	"three jobs on one pool": func(s *site, job string) {
		seeded, shaped := job+" --seed 7", job+" --metric cosine"
		wantSeeded, wantShaped := s.calm(seeded), s.calm(shaped)
		var jobs []*process
		s.locked(func() {
			s.traps = meet(3, checkpoint(5))
			jobs = []*process{s.start("map.csv", job), s.start("seeded.csv", seeded), s.start("shaped.csv", shaped)}
		})
		for _, p := range jobs {
			s.await(p, 0, "")
		}
		s.wantMap("seeded.csv", wantSeeded)
		s.wantMap("shaped.csv", wantShaped)
	},
	"bits flipped": func(s *site, job string) {
		s.spoilShards(job, func(objects store.Store, name string) error {
			data, err := objects.Get(s.Context(), name)
			if err != nil {
				return err
			}
			data[len(data)/2] ^= 1
			return objects.Put(s.Context(), name, data)
		})
	},
	"shards missing": func(s *site, job string) {
		s.spoilShards(job, func(objects store.Store, name string) error { return objects.Delete(s.Context(), name) })
	},
	"S3 throttling and failing in every stage": func(s *site, job string) {
		var traps []trap
		for _, request := range everyStage {
			traps = append(traps, answer(request, refuse(http.StatusServiceUnavailable)),
				answer(request, refuse(http.StatusTooManyRequests)),
				answer(request, refuse(http.StatusInternalServerError)), answer(request, hangUp))
		}
		s.embed(job, 0, "", traps...)
	},
	"S3 stalling a worker": func(s *site, job string) {
		s.embed(job, 0, "", answer(searching, stall))
	},
	"S3 stalling the coordinator": func(s *site, job string) {
		s.embed(job, 0, "", answer(checkpoint(5), stall))
	},
	"a task that always fails": func(s *site, job string) {
		denied := answer(searching+"00001", refuse(http.StatusForbidden))
		s.embed(job, 1, "sneq: write .*lists-00001.*Access Denied.*tried 3 times, last by worker", denied, denied, denied)
		s.embed(job, 0, "partition reused from the store")
	},
	"the store full": func(s *site, job string) {
		full := answer(searching+"00000", refuse(http.StatusInsufficientStorage))
		s.embed(job, 1, "sneq: write .*lists-00000.*the store is full.*tried 3 times", full, full, full)
		full.request = checkpoint(5)
		s.embed(job, 1, "sneq: saving a checkpoint.*the store is full", full, full)
		s.embed(job, 0, "resumed from the checkpoint at iteration 4\n")
	},
}

// TestFailures harms real processes, a real nats-server and a real MinIO.
func TestFailures(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits out the real timeouts")
	}
	for _, program := range []string{"nats-server", "minio"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
	dir, address := t.TempDir(), freeAddress(t)
	startMinIO := func() *process {
		env := "MINIO_UPDATE=off MINIO_BROWSER=off MINIO_CALLHOME_ENABLE=off MINIO_ROOT_USER=sneq-test MINIO_ROOT_PASSWORD=sneq-test"
		return launch(t, dir, strings.Fields(env), "minio", "server", "--address", address, "minio")
	}
	minio := startMinIO()
	eventually(t, "MinIO is ready", func() bool {
		response, err := http.Get("http://" + address + "/minio/health/cluster")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	t.Setenv("SNEQ_TEST_S3_URL", "http://"+address)
	t.Setenv("SNEQ_TEST_S3_ACCESS_KEY", "sneq-test")
	t.Setenv("SNEQ_TEST_S3_SECRET_KEY", "sneq-test")
	bucket := services.S3(t)
	newSite := func(t *testing.T) *site {
		return &site{T: t, dir: t.TempDir(), store: bucket + "/" + strings.NewReplacer("/", "-", ",", "").Replace(t.Name())}
	}
	// calm returns a job's arguments and its map.
	calm := func(rows int, options string) (string, []byte) {
		table := filepath.Join(dir, fmt.Sprint(rows, ".csv"))
		if err := os.WriteFile(table, synthetic(rows), 0o666); err != nil {
			t.Fatal(err)
		}
		return table + options + " --checkpoint-every 1ns", newSite(t).calm(table + options)
	}
	job, want := calm(4200, " --perplexity 5 --iterations 12")
	long, wantLong := calm(60, " --iterations 750")

	var running sync.WaitGroup // they mostly wait, so all run at once whatever the cores
	for name, fail := range failures {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				s := newSite(t)
				s.startCluster()
				fail(s, job)
				s.wantMap("map.csv", want)
			})
		})
	}
	for name, settings := range map[string]string{"in memory": "", "with no memory store": "max_memory_store: 0"} {
		running.Go(func() {
			t.Run("each of three NATS nodes killed, "+name, func(t *testing.T) {
				s := newSite(t)
				s.killEachNode(s.startNodes(settings), job)
				s.wantMap("map.csv", want)
			})
		})
	}
	t.Run("killed at iterations 1, 249, 250 and 400", func(t *testing.T) {
		s, resumed := newSite(t), ""
		for _, iteration := range []int{1, 249, 250, 400} {
			s.embed(long, -1, resumed, s.signalCoordinator(checkpoint(iteration+1), syscall.SIGKILL))
			resumed = fmt.Sprintf("resumed from the checkpoint at iteration %d\n", iteration)
		}
		s.embed(long+" --checkpoint-every 0", 0, resumed)
		s.wantMap("map.csv", wantLong)
	})
	running.Wait()

	t.Run("the store restarted", func(t *testing.T) {
		s := newSite(t)
		s.startCluster()
		s.embed(job, 0, "", at([]string{searching, checkpoint(5)}, func(*process) {
			minio.kill()
			time.Sleep(time.Second)
			minio = startMinIO()
		})...)
		s.wantMap("map.csv", want)
	})
}
