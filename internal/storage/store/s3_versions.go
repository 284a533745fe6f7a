package store

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/lifecycle"
)

// versionWatcher notes a deletion that only hid its object. The answer's headers tell, and unlike
// the bucket's settings they need no further permission, but minio-go does not pass them on.
type versionWatcher struct{ *bucket }

func (w versionWatcher) RoundTrip(r *http.Request) (*http.Response, error) {
	answer, err := w.transport.RoundTrip(r)
	if err != nil || r.Method != http.MethodDelete {
		return answer, err
	}
	// With versioning suspended, the marker's version is "null", and it replaces the object.
	if answer.Header.Get("X-Amz-Delete-Marker") == "true" && answer.Header.Get("X-Amz-Version-Id") != "null" {
		w.versioned.Store(true)
	}
	return answer, nil
}

// KeptNote returns a line for the user if what has been deleted from a store still takes space, and no lifecycle rule
// is seen that will free it. Otherwise it returns "". The store is as Open returned it, or a Meter of that.
func KeptNote(ctx context.Context, objects Store) string {
	if meter, ok := objects.(*Meter); ok {
		objects = meter.inner
	}
	s, ok := objects.(*s3)
	if !ok || !s.versioned.Load() {
		return ""
	}
	var rules []lifecycle.Rule
	// Few users may read the rules, so a refusal is as good as none.
	_ = s.briefly(ctx, func(ctx context.Context, client *minio.Client) error {
		found, err := client.GetBucketLifecycle(ctx, s.name)
		if err == nil {
			rules = found.Rules
		}
		return err
	})
	if slices.ContainsFunc(rules, s.freedBy) {
		return ""
	}
	return fmt.Sprintf("bucket %q is versioned, so it keeps what was deleted from %s; "+
		"only a lifecycle rule that expires noncurrent versions frees the space (see docs/operations.md)", s.name, s)
}

// freedBy reports whether a rule expires every noncurrent version under the store's prefix.
func (s *s3) freedBy(rule lifecycle.Rule) bool {
	filter, expiry := rule.RuleFilter, rule.NoncurrentVersionExpiration
	narrowed := !filter.And.IsEmpty() || !filter.Tag.IsEmpty() || filter.ObjectSizeLessThan > 0 || filter.ObjectSizeGreaterThan > 0
	return rule.Status == "Enabled" && expiry.NoncurrentDays > 0 && expiry.NewerNoncurrentVersions == 0 &&
		!narrowed && strings.HasPrefix(s.prefix, rule.Prefix+filter.Prefix)
}
