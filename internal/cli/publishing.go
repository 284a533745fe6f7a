package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/job/jobfile"
	"github.com/sneq/sneq/internal/job/output"
	"github.com/sneq/sneq/internal/storage/publishing"
	"github.com/sneq/sneq/internal/storage/store"
)

const reportRole = "report"

// roles name embed's files in a published result, in their order. The plots after the first are plot2, plot3 and so on.
func roles(files int) []string {
	names := []string{publishing.MapRole, "plot", reportRole}
	for n := 2; len(names) < files-1; n++ {
		names = append(names, fmt.Sprint("plot", n))
	}
	return append(names, "model")
}

// publishedOptions are all that shapes a result beside its input.
type publishedOptions struct {
	job.Options
	Labels    string `json:"labels"`
	WarmStart string `json:"warm_start"`
}

// digest hashes JSON one value at a time, since a table's ids may be large.
func digest(values ...any) (string, error) {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	for _, value := range values {
		if texts, ok := value.([]string); ok {
			for _, text := range texts {
				_, _ = fmt.Fprintf(hash, "%q", text)
			}
			value = len(texts)
		}
		if err := encoder.Encode(value); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16]), nil
}

// openSeries finds the results that this job has published.
func (e *embed) openSeries(cmd *cobra.Command) error {
	jobFile, _ := cmd.Flags().GetString(jobfile.Flag)
	e.series.log = e.session.log
	e.series.publisher = publishing.Publisher{
		Job: e.series.job, JobFile: placesKey(jobFile), Inputs: placesKey(e.input.Args...), Output: cmp.Or(e.names()...),
	}
	if reading, _ := json.Marshal(e.input.Read); string(reading) != "{}" { // checked options always encode
		e.series.publisher.Reading, _ = digest(string(reading))
	}
	return e.series.open(cmd.Context())
}

// placesKey hashes where some files lie, since a published record must not show this machine's paths.
// It is empty if one of them has no place.
func placesKey(paths ...string) string {
	var places []string
	for _, path := range paths {
		if info, err := os.Stat(path); path == "" || path == output.Stream || err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
			return ""
		}
		if absolute, err := filepath.Abs(path); err == nil && !store.IsRemote(path) {
			path = absolute
		}
		places = append(places, path)
	}
	key, _ := digest(places) // text always encodes
	return key
}

// origin reads the input, and says what a result of this run would be made from. The latest
// map has no part in its key, or no two nights would be the same.
func (e *embed) origin(ctx context.Context, s *coordinator.Session, j coordinator.Job) (o publishing.Origin, err error) {
	values, err := s.InputKey(ctx)
	if err != nil {
		return o, err
	}
	parts := []any{values, e.input.IDName, e.input.IDs, e.input.Labels}
	if j.Earlier != nil && e.series.warmStart != latestMap {
		parts = append(parts, j.Earlier.IDs, j.Earlier.Y)
	}
	if o.InputKey, err = digest(parts...); err != nil {
		return o, err
	}
	o.Options, o.Computed = publishedOptions{j.Options, e.input.Label, e.series.warmStart}, e.series.attempt.Date
	o.Publisher = &e.series.publisher
	keyed := []any{o.InputKey, o.Options, e.names()}
	if e.series.warmStart != "" {
		// A result from a build that checked its start less is drawn again.
		keyed = append(keyed, coordinator.WarmVersion)
	}
	o.Key, err = digest(keyed...)
	return o, err
}

// republish publishes the latest result again if it has the origin's key and is sound.
func (s *series) republish(ctx context.Context, origin publishing.Origin) (done bool, err error) {
	if s.pointer != nil && s.pointer.Key == origin.Key && !s.publisher.Excludes(s.pointer) {
		s.latest = s.pointer
	}
	if s.latest == nil || s.latest.Key != origin.Key {
		return false, nil
	}
	contents := map[string]publishing.Content{}
	for role, f := range s.latest.Files {
		data, err := s.latest.Read(ctx, s.home, role)
		if errors.Is(err, publishing.ErrDamaged) {
			s.warn("drawing the map again, since " + err.Error())
			return false, nil
		} else if err != nil {
			return false, err
		}
		contents[role] = publishing.Content{Name: f.Name, Data: data}
	}
	s.note(fmt.Sprintf("the input and the options are unchanged, so the map of %s stands", s.latest.Computed))
	if s.latest.Date == s.attempt.Date {
		s.log.Info(fmt.Sprintf("%s/%s is up to date", s.home, s.latest.Folder))
		current := *s.latest
		current.Origin = origin
		return true, s.expire(ctx, &current)
	}
	if c, wanted := contents[reportRole]; wanted {
		if c.Data, err = s.idleReport(c.Data); err != nil {
			return false, err
		}
		contents[reportRole] = c
	}
	origin.Computed, origin.StartedFrom = s.latest.Computed, s.latest.StartedFrom
	return true, s.put(ctx, origin, contents)
}

// idleReport turns a map's report into that of a run which did no work for it.
func (s *series) idleReport(text []byte) ([]byte, error) {
	var report job.Report
	if err := json.Unmarshal(text, &report); err != nil {
		return nil, err
	}
	report.Seconds, report.ResumedFrom, report.Notes = 0, 0, s.notes
	for i, stage := range report.Stages {
		report.Stages[i] = job.Stage{Name: stage.Name, Key: stage.Key, Cached: true}
	}
	var out bytes.Buffer
	err := output.WriteJSON(&out, report)
	return out.Bytes(), err
}

// publish publishes a new map's files, which are in the order of roles.
func (s *series) publish(ctx context.Context, origin publishing.Origin, report job.Report, files []output.File) error {
	if report.Options.Init == job.InitWarm && s.warmStart == latestMap {
		origin.StartedFrom = s.start().Folder
	}
	contents := map[string]publishing.Content{}
	for i, f := range files {
		if f.Path == "" {
			continue
		}
		var data bytes.Buffer
		if err := f.Write(&data); err != nil {
			return err
		}
		contents[roles(len(files))[i]] = publishing.Content{Name: f.Path, Data: data.Bytes()}
	}
	return s.put(ctx, origin, contents)
}

func (s *series) put(ctx context.Context, origin publishing.Origin, contents map[string]publishing.Content) error {
	r, isLatest, err := s.attempt.Publish(ctx, s.home, origin, contents)
	if err != nil {
		return err
	}
	s.log.Info(fmt.Sprintf("published %s/%s", s.home, r.Folder))
	if !isLatest {
		s.log.Warn(publishing.LatestName + " stays with the result of a later date, or of a run that began later")
	}
	return s.expire(ctx, r)
}

// expire fails only when it is interrupted, since the result is out by now.
func (s *series) expire(ctx context.Context, current *publishing.Result) error {
	if s.expireAfter.duration == nil {
		return nil
	}
	expired, err := s.attempt.Expire(ctx, s.home, current, *s.expireAfter.duration)
	if err != nil {
		s.log.Warn("could not delete old results", "error", err)
	}
	if expired.Folders != nil {
		s.log.Info("deleted the expired results of " + strings.Join(expired.Folders, ", "))
		if note := store.KeptNote(ctx, s.home); note != "" {
			s.log.Info(note)
		}
	}
	if expired.Others > 0 {
		s.log.Info(fmt.Sprintf("kept %d old results that may be another job's; runs that have one --job NAME expire each other's", expired.Others))
	}
	return ctx.Err()
}
