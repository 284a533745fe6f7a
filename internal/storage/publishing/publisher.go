package publishing

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/storage/store"
)

// inFlight is how many records are read at once.
const inFlight = 8

// A Publisher tells apart the jobs that share a place of publishing.
type Publisher struct {
	// Job is the name that the user gave, if any. Results of one name are one job's, whatever else differs.
	Job string `json:"job,omitempty"`
	// JobFile and Inputs are hashes of where those lie. They are empty for no job file, and for standard input.
	JobFile string `json:"job_file,omitempty"`
	Inputs  string `json:"inputs,omitempty"`
	// Reading is a hash of the flags that say how the inputs are read, if any was given.
	Reading string `json:"reading,omitempty"`
	// Output is the name of the map, or else of the first file.
	Output string `json:"output"`
}

// publisher returns what the record tells of its job. One with no Publisher tells only the output.
func (r *Result) publisher() Publisher {
	if r.Publisher != nil {
		return *r.Publisher
	}
	for _, role := range []string{MapRole, "plot", "report", "model"} {
		if f, listed := r.Files[role]; listed {
			return Publisher{Output: f.Name}
		}
	}
	return Publisher{}
}

// Excludes reports whether a result is another job's by its name.
func (p Publisher) Excludes(r *Result) bool {
	name := r.publisher().Job
	return name != "" && name != p.Job
}

// matches reports whether a result has this job's name, or else all that is recorded of it.
func (p Publisher) matches(r *Result) bool {
	if p.Job != "" {
		return r.publisher().Job == p.Job
	}
	return r.Publisher != nil && *r.Publisher == p
}

// Latest returns the job's own latest result, given the one that the pointer names. A job with none, as when its
// input has a new name, gets the latest that may be its own, by preference one with its output's name. That may be nil.
func (p Publisher) Latest(ctx context.Context, s store.Store, pointer *Result) (*Result, error) {
	if pointer == nil || p.matches(pointer) {
		return pointer, nil
	}
	all, err := records(ctx, s)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(r *Result) bool { return !r.complete || p.Excludes(r) })
	sameOutput := func(r *Result) bool { return r.publisher().Output == p.Output }
	for _, fits := range []func(*Result) bool{p.matches, sameOutput} {
		if fits(pointer) && !p.Excludes(pointer) {
			return pointer, nil
		}
		var latest *Result
		for _, r := range all {
			if fits(r) && (latest == nil || !latest.supersedes(r.Date, r.Began)) {
				latest = r
			}
		}
		if latest != nil {
			return latest, nil
		}
	}
	if p.Excludes(pointer) {
		return nil, nil
	}
	return pointer, nil
}

// records returns the results that sneq can prove that it wrote, in the order in which their runs began.
func records(ctx context.Context, s store.Store) ([]*Result, error) {
	objects, err := s.List(ctx, "")
	if err != nil {
		return nil, err
	}
	present, folders := map[string]bool{}, []string{}
	for _, object := range objects {
		present[object.Name] = true
		folder, isRecord := strings.CutSuffix(object.Name, "/"+RecordName)
		if isRecord && folderName.MatchString(folder) && object.Size <= mostRecordBytes {
			folders = append(folders, folder)
		}
	}
	all := make([]*Result, len(folders))
	err = par.NewPool(inFlight).Try(len(folders), func(i int) (err error) {
		all[i], err = record(ctx, s, folders[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(r *Result) bool { return r == nil })
	for _, r := range all {
		missing := func(f File) bool { return !present[r.Folder+"/"+f.Name] }
		r.complete = !slices.ContainsFunc(slices.Collect(maps.Values(r.Files)), missing)
	}
	slices.SortStableFunc(all, func(a, b *Result) int { return a.Began.Compare(b.Began) })
	return all, nil
}

// record returns nil unless the folder has a record of itself that is, byte for byte, as sneq writes one.
func record(ctx context.Context, s store.Store, folder string) (*Result, error) {
	text, err := s.Get(ctx, folder+"/"+RecordName)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	r := &Result{Origin: Origin{Options: new(rawJSON)}}
	if err != nil || !decodesExactly(text, r) || r.Format != Format || r.Folder != folder || !strings.HasPrefix(folder, r.Date) {
		return nil, err
	}
	return r, nil
}
