package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/mapfile"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job/output"
	"github.com/sneq/sneq/internal/storage/publishing"
	"github.com/sneq/sneq/internal/storage/store"
)

// latestMap is the value of --warm-start that stands for the map last published.
const latestMap = "latest"

// A series has the flags that tie a run to those before and after it, and what it finds of them.
type series struct {
	location, warmStart, job string
	expireAfter              age
	dates                    dateFlags

	log *slog.Logger
	// home keeps the attempt: it is the place of publishing, or else the store.
	home      store.Store
	publisher publishing.Publisher
	// pointer is the result that latest.json names, and latest the job's own.
	pointer, latest *publishing.Result
	attempt         *publishing.Attempt
	// notes are for the report.
	notes []string
}

func (s *series) add(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&s.warmStart, "warm-start", "", "keep the layout of this earlier `MAP`, whose rows are matched by id; latest is the one last published")
	f.StringVar(&s.location, "publish", "", "put the outputs in a dated folder under this `FOLDER` or s3://BUCKET/PREFIX, and then move latest.json")
	f.Var(&s.expireAfter, "expire-after", "delete this job's published results older than this `AGE`, such as 30d (default: keep all)")
	f.StringVar(&s.job, "job", "", "the job's `NAME` among those that publish in one place (default: told by its job file, inputs and output)")
	s.dates.add(cmd)
}

// check refuses flags that do not fit the names of the map and the other outputs.
func (s *series) check(table string, others ...string) error {
	switch {
	case s.location == "" && (s.warmStart == latestMap || s.expireAfter.duration != nil):
		return invalid.Errorf("--warm-start latest and --expire-after need published results; add --publish FOLDER")
	case s.location == "":
		return nil
	case strings.Contains(s.location, output.DatePlaceholder):
		return invalid.Errorf("--publish makes the dated folders itself; leave {date} out of %s", s.location)
	case s.warmStart == latestMap && (table == "" || strings.EqualFold(filepath.Ext(table), ".npy")):
		return invalid.Errorf("--warm-start latest needs a published map with ids; give -o map.csv, or another format than .npy")
	}
	names := append([]string{table}, others...)
	for i, name := range names {
		switch {
		case name == "":
		case name == output.Stream || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `/\:`) || strings.Contains(name, output.DatePlaceholder):
			return invalid.Errorf("with --publish an output is a file in the dated folder, and %s cannot be; give a plain name such as map.csv", name)
		case slices.Contains(append(names[:i:i], publishing.RecordName), name):
			return invalid.Errorf("%s is already the name of a published file; give each output its own", name)
		}
	}
	return nil
}

// open finds the latest result, if the run publishes.
func (s *series) open(ctx context.Context) (err error) {
	if s.location == "" {
		return nil
	}
	s.home, err = store.Open(ctx, s.location)
	if err == nil {
		s.pointer, err = publishing.Latest(ctx, s.home)
	}
	if err == nil {
		s.latest, err = s.publisher.Latest(ctx, s.home, s.pointer)
	}
	return err
}

// begin follows open, and settles the run's date and start.
func (s *series) begin(ctx context.Context, storeLocation, command string) error {
	run, err := s.dates.run(command)
	if err == nil && s.home == nil {
		s.home, err = store.Open(ctx, storeLocation)
	}
	if err == nil {
		s.attempt, err = publishing.Begin(ctx, s.home, run, s.latest)
	}
	switch {
	case err != nil:
	case s.attempt.Retry:
		s.note(fmt.Sprintf("this is a retry, so it keeps the date %s and the start of its first attempt", s.attempt.Date))
	case run.Date == "":
		s.note(fmt.Sprintf("the date is %s in %s", s.attempt.Date, s.dates.zone))
	}
	return err
}

// end returns a run's error, having closed its attempt unless a retry could do better.
func (s *series) end(ctx context.Context, err error) error {
	if s.attempt == nil || err != nil && !errors.Is(err, invalid.Err) {
		return err
	}
	return cmp.Or(err, s.attempt.End(ctx, s.home))
}

func (s *series) note(note string) {
	s.notes = append(s.notes, note)
	s.log.Info(note)
}

func (s *series) warn(warning string) {
	s.notes = append(s.notes, "warning: "+warning)
	s.log.Warn(warning)
}

// start returns the result that the run builds on, or nil.
func (s *series) start() *publishing.Result {
	// Two jobs that are given one --run-id share an attempt.
	if s.attempt != nil && (s.attempt.Start == nil || !s.publisher.Excludes(s.attempt.Start)) {
		return s.attempt.Start
	}
	return s.latest
}

// earlier returns the map for coordinator.Job.Earlier.
func (s *series) earlier(cmd *cobra.Command) (*dataset.Map, error) {
	ctx := cmd.Context()
	switch {
	case s.warmStart == "":
		return nil, nil
	case s.warmStart != latestMap:
		m, err := mapfile.Read(ctx, s.warmStart, cmd.InOrStdin())
		return &m, err
	case s.start() == nil:
		s.note("starting cold, since nothing is published yet by this job")
		return &dataset.Map{}, nil
	}
	// Here a map that cannot serve is no mistake in the command, and refusing it would fail every night to come.
	var m dataset.Map
	data, err := s.start().Read(ctx, s.home, publishing.MapRole)
	if err == nil {
		m, err = mapfile.Read(ctx, output.Stream, bytes.NewReader(data))
	}
	if err == nil && m.IDs == nil {
		err = invalid.Errorf("the map in %s has no ids", s.start().Folder)
	}
	if errors.Is(err, publishing.ErrDamaged) || errors.Is(err, invalid.Err) {
		s.warn("starting cold, since " + err.Error())
		return &dataset.Map{}, nil
	}
	return &m, err
}
