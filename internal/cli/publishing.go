package cli

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/publishing"
)

const (
	mapRole    = "map"
	reportRole = "report"
)

// roles name embed's files in a published result, in their order. The plots after the first are plot2, plot3 and so on.
func roles(files int) []string {
	names := []string{mapRole, "plot", reportRole}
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
	e.series.log = e.session.log
	return e.series.open(cmd.Context())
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
	o.Options, o.Computed = publishedOptions{j.Options, e.input.labels, e.series.warmStart}, e.series.attempt.Date
	o.Key, err = digest(o.InputKey, o.Options, e.names())
	return o, err
}

// republish publishes the latest result again if it has the origin's key and is sound.
func (s *series) republish(ctx context.Context, origin publishing.Origin) (done bool, err error) {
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
		return true, s.expire(ctx)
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
	err := writeJSON(&out, report)
	return out.Bytes(), err
}

// publish publishes a new map's files, which are in the order of roles.
func (s *series) publish(ctx context.Context, origin publishing.Origin, report job.Report, files []file) error {
	if report.Options.Init == job.InitWarm && s.warmStart == latestMap {
		origin.StartedFrom = s.start().Folder
	}
	contents := map[string]publishing.Content{}
	for i, f := range files {
		if f.path == "" {
			continue
		}
		var data bytes.Buffer
		if err := f.write(&data); err != nil {
			return err
		}
		contents[roles(len(files))[i]] = publishing.Content{Name: f.path, Data: data.Bytes()}
	}
	return s.put(ctx, origin, contents)
}

func (s *series) put(ctx context.Context, origin publishing.Origin, contents map[string]publishing.Content) error {
	r, isLatest, err := s.attempt.Publish(ctx, s.home, origin, contents)
	if err != nil {
		return err
	}
	if s.log.Info(fmt.Sprintf("published %s/%s", s.home, r.Folder)); !isLatest {
		s.log.Warn(publishing.LatestName + " stays with the result of a later date, or of a run that began later")
	}
	return s.expire(ctx)
}

// expire fails only when it is interrupted, since the result is out by now.
func (s *series) expire(ctx context.Context) error {
	if s.expireAfter.duration == nil {
		return nil
	}
	expired, err := s.attempt.Expire(ctx, s.home, *s.expireAfter.duration)
	if err != nil {
		s.log.Warn("could not delete old results", "error", err)
	} else if expired != nil {
		s.log.Info("deleted the expired results of " + strings.Join(expired, ", "))
	}
	return ctx.Err()
}
