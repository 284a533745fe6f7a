package store

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/sneq/sneq/internal/invalid"
)

// A bucket sends requests to one bucket of an account, in whichever region that turns out to be.
type bucket struct {
	*account
	name      string
	client    atomic.Pointer[regionalClient]
	versioned atomic.Bool // whether a deletion has left the object's bytes behind
}

type regionalClient struct {
	*minio.Client
	region string
}

func (a *account) bucket(name string) (*bucket, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if b, known := a.buckets[name]; known {
		return b, nil
	}
	b := &bucket{account: a, name: name}
	if err := b.moveTo(a.region); err != nil {
		return nil, err
	}
	a.buckets[name] = b
	return b, nil
}

func (b *bucket) moveTo(region string) error {
	client, err := minio.New(b.endpoint.Host, &minio.Options{
		Creds:      credentials.New(signer{b.account}),
		Secure:     b.endpoint.Scheme == "https",
		Transport:  versionWatcher{b},
		Region:     region,
		MaxRetries: 1, // retryPolicy.retry does the rest, and also covers a body that breaks off
	})
	if err != nil {
		return invalid.Errorf("AWS_ENDPOINT_URL does not name an S3 server: %w", err)
	}
	b.client.Store(&regionalClient{client, region})
	return nil
}

// do makes a request, as often as the account's retryPolicy allows.
func (b *bucket) do(ctx context.Context, request func(*minio.Client) error) error {
	return b.retryPolicy.retry(ctx, func() error { return b.attempt(ctx, request) })
}

// briefly makes a first request, which should fail soon if the server is not there.
func (b *bucket) briefly(ctx context.Context, request func(context.Context, *minio.Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, b.retryPolicy.open)
	defer cancel()
	brief := b.retryPolicy
	brief.attempts = 3
	return brief.retry(ctx, func() error {
		return b.attempt(ctx, func(client *minio.Client) error { return request(ctx, client) })
	})
}

// attempt makes a request, and makes it again at once if it went to the wrong region or its credentials had expired.
func (b *bucket) attempt(ctx context.Context, request func(*minio.Client) error) error {
	client := b.client.Load()
	err := request(client.Client)
	if region := rightRegion(err); region != "" && region != client.region {
		if err := b.moveTo(region); err != nil {
			return err
		}
		err = request(b.client.Load().Client)
	}
	if b.renew(ctx, err) {
		err = request(b.client.Load().Client)
	}
	return err
}

var regionName = regexp.MustCompile(`^[\w-]{1,64}$`)

// rightRegion returns the region that a refusal sends us to, or "". The answer to a HEAD has no code, so the status has to do.
func rightRegion(err error) string {
	answer := answerIn(err)
	misdirected := []int{http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusBadRequest}
	if !slices.Contains(misdirected, answer.StatusCode) || !regionName.MatchString(answer.Region) {
		return ""
	}
	return answer.Region
}

// firstKey makes one attempt to find the first key that starts with prefix, and returns "" if none does.
func (b *bucket) firstKey(ctx context.Context, client *minio.Client, prefix string) (string, error) {
	for info := range client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true, MaxKeys: 1}) {
		return info.Key, info.Err
	}
	return "", ctx.Err()
}

// unmask runs a read of one key, and returns NoSuchKey for a 403 that stands for it. Older Ceph answers so to
// a user who may list only a prefix, and listing the key then tells the two apart.
func (b *bucket) unmask(ctx context.Context, client *minio.Client, key string, request func() error) error {
	refusal := request()
	if answerIn(refusal).Code != minio.AccessDenied {
		return refusal
	}
	first, err := b.firstKey(ctx, client, key)
	switch {
	case err != nil && transient(err):
		return err
	case err != nil:
		return refusal
	case first == key:
		return request() // it may have been written in between
	}
	return minio.ErrorResponse{StatusCode: http.StatusNotFound, Code: minio.NoSuchKey, Message: "no such key"}
}
