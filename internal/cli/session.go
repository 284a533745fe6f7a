package cli

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/cluster/engine"
	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/join"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
)

// defaultStoreLimit keeps the default store from filling a laptop's disk.
const defaultStoreLimit = 10 * humanize.GByte

// A session has the flags of a command that runs a job: where it runs, and what it shows.
type session struct {
	settings engine.Settings
	limit    size
	memory   size
	display  displayFlags

	// planOnly starts no workers.
	planOnly bool

	log    *slog.Logger
	opened []io.Closer
}

func addStoreFlag(cmd *cobra.Command, location *string) {
	cmd.Flags().StringVar(location, "store", "", "a `FOLDER` or s3://BUCKET/PREFIX for shards and cached stages (default: sneq in your cache folder)")
}

func addMachineFlags(cmd *cobra.Command, location *string, threads *int) {
	addStoreFlag(cmd, location)
	cmd.Flags().IntVar(threads, "threads", 0, "threads to use (default: all)")
}

func addNATSFlags(cmd *cobra.Command, url *string, access *queue.Access, usage string) {
	f := cmd.Flags()
	f.StringVar(url, "nats", "", usage)
	f.StringVar(&access.Creds, "nats-creds", "", "sign in to NATS with this credentials `FILE`")
	f.StringVar(&access.NKey, "nats-nkey", "", "sign in to NATS with the NKey seed in this `FILE`")
	f.StringVar(&access.Token, "nats-token", "", "sign in to NATS with this `TOKEN`; give it as SNEQ_NATS_TOKEN, since others can see a command line")
	f.StringVar(&access.CA, "nats-ca", "", "require TLS of NATS, and trust the authorities in this PEM `FILE`")
	f.StringVar(&access.Cert, "nats-cert", "", "show NATS the client certificate in this PEM `FILE`")
	f.StringVar(&access.Key, "nats-key", "", "the PEM `FILE` with that certificate's key")
}

func addListenFlag(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "listen", "", "serve /metrics, /healthz and /readyz at this `ADDRESS`: a port on loopback, or HOST:PORT")
}

func (s *session) add(cmd *cobra.Command) {
	addMachineFlags(cmd, &s.settings.Store, &s.settings.Threads)
	addMemoryFlag(cmd, &s.memory)
	f := cmd.Flags()
	f.Var(&s.limit, "store-limit", "prune the store to this `SIZE` after the run; 0 for no limit (default: "+
		humanize.Bytes(defaultStoreLimit)+" for the default store, else none)")
	addNATSFlags(cmd, &s.settings.NATS, &s.settings.NATSAccess, "hand the tasks to the workers of the NATS server at this `URL`")
	f.IntVar(&s.settings.Workers, "workers", 0, "start a NATS server and this many workers, on loopback")
	f.DurationVar(&s.settings.Patience, "wait-for-workers", engine.DefaultPatience, "give up after this long with no worker")
	f.DurationVar(&s.settings.CheckpointEvery, "checkpoint-every", engine.DefaultCheckpointEvery, "time between checkpoints of the descent; 0 saves only on interruption")
	addListenFlag(cmd, &s.settings.Listen)
	s.display.add(cmd)
}

// prepareMachine holds the whole process to its threads, and returns the store's location.
func prepareMachine(location string, threads int) (string, error) {
	if err := engine.CheckThreads(threads); err != nil {
		return "", err
	}
	if threads > 0 {
		runtime.GOMAXPROCS(threads)
	}
	if location == "" {
		return defaultStore()
	}
	return location, nil
}

// defaultStore returns the default store's folder, having closed it to other accounts: it holds the values and ids of every input.
func defaultStore() (string, error) {
	const private = 0o700
	location, err := store.DefaultLocation()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(location, private); err != nil {
		return "", invalid.Errorf("cannot keep the store in %s (%w); name a folder that you can write to with --store", location, err)
	}
	info, err := os.Stat(location)
	// On Windows the cache folder is the user's alone, and modes mean nothing.
	if err == nil && info.Mode().Perm()&^private != 0 && runtime.GOOS != "windows" {
		err = os.Chmod(location, private)
	}
	if err != nil {
		return "", invalid.Errorf("cannot make the default store private (%w); give --store another folder, or this one to share it", err)
	}
	return location, nil
}

// open opens a table, or several as one, for as long as the command runs.
func (s *session) open(cmd *cobra.Command, options dataset.Options, paths ...string) (coordinator.Input, error) {
	file, err := join.Open(cmd.Context(), paths, cmd.InOrStdin(), options)
	if err != nil {
		return nil, err
	}
	s.opened = append(s.opened, file)
	return file, nil
}

// run starts the display, asks describe for the job, starts an engine for it, and calls use.
func (s *session) run(cmd *cobra.Command, describe func() (coordinator.Job, error), use func(coordinator.Config, coordinator.Job) error) (err error) {
	if s.settings.Store == "" && s.limit.bytes == nil {
		s.limit.bytes = new(int64(defaultStoreLimit))
	}
	s.settings.StoreLimit = *cmp.Or(s.limit.bytes, new(int64))
	if s.settings.Store, err = prepareMachine(s.settings.Store, s.settings.Threads); err != nil {
		return err
	}
	if s.settings.Memory, err = limitMemory(s.memory); err != nil {
		return err
	}
	d, err := s.display.open(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	defer d.close()
	s.log, s.settings.Log, s.settings.Progress = d.log, d.log, d.progress

	defer func() {
		for _, file := range s.opened {
			err = errors.Join(err, file.Close())
		}
	}()
	j, err := describe()
	if err != nil {
		return err
	}
	s.settings.Source = j.Source
	memory := coordinator.Memory{Limit: s.settings.Memory, Remote: s.settings.NATS != "", Workers: s.settings.Workers}
	plots := cmd.Flags().Lookup("plot")
	memory.Plots = plots == nil || plots.Value.String() != "" // a sweep always draws
	if s.planOnly {
		s.settings.NATS, s.settings.Workers = "", 0
	}
	running, err := engine.Start(cmd.Context(), s.settings, j.Options.Kernels)
	if err != nil {
		return err
	}
	defer running.Close()
	running.Memory = memory
	return use(running.Config, j)
}
