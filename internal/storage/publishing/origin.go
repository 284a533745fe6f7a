package publishing

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/job/output"
	"github.com/sneq/sneq/internal/storage/store"
)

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

// placesKey hashes where some files lie, since a published record must not show this machine's paths.
// It is empty if one of them has no place.
func placesKey(paths ...string) string {
	var places []string
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "" || path == output.Stream || err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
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

// Sources are what a map is drawn from.
type Sources struct {
	// Values is a hash of the input's values and features.
	Values string
	dataset.Annotations
	Earlier *dataset.Map
	Options job.Options
	// Label is the one that was asked for.
	Label string
}

// Origin says what a result of this run would be made from. The latest map has no part in its key, or no two nights would be the same.
func (s *Series) Origin(from Sources) (o Origin, err error) {
	parts := []any{from.Values, from.IDName, from.IDs, from.Labels}
	if from.Earlier != nil && s.WarmStart != LatestMap {
		parts = append(parts, from.Earlier.IDs, from.Earlier.Y)
	}
	if o.InputKey, err = digest(parts...); err != nil {
		return o, err
	}
	o.Options, o.Computed = publishedOptions{from.Options, from.Label, s.WarmStart}, s.attempt.Date
	o.Publisher = &s.publisher
	o.Key, err = digest(o.InputKey, o.Options, s.Outputs)
	return o, err
}
