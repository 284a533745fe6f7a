package services

import (
	"crypto/rand"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	bucket = "sneq-test"
	region = "us-east-1"
)

// S3 returns the location of an empty store, s3://BUCKET/PREFIX, and points the AWS_* variables
// at its server. As it sets variables, the test cannot be parallel.
func S3(t testing.TB) string {
	t.Helper()
	endpoint := address(t, "SNEQ_TEST_S3_URL")
	key, secret := os.Getenv("SNEQ_TEST_S3_ACCESS_KEY"), os.Getenv("SNEQ_TEST_S3_SECRET_KEY")
	if endpoint == "" {
		server := httptest.NewServer(gofakes3.New(s3mem.New()).Server())
		t.Cleanup(server.Close)
		endpoint, key, secret = server.URL, "test-key", "test-secret"
	}
	if err := makeBucket(t, endpoint, key, secret); err != nil {
		t.Fatalf("cannot create bucket %s at %s: %v", bucket, endpoint, err)
	}
	UseS3(t, endpoint, key, secret)
	return "s3://" + bucket + "/" + strings.ToLower(rand.Text())
}

// UseS3 points the AWS_* variables at a server for the length of the test, and hides the
// developer's own settings so that nothing can reach a real account.
func UseS3(t testing.TB, endpoint, key, secret string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") || name == "SNEQ_S3_ROLE" {
			t.Setenv(name, "")
		}
	}
	noFile := filepath.Join(t.TempDir(), "none")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", noFile)
	t.Setenv("AWS_CONFIG_FILE", noFile)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ENDPOINT_URL", endpoint)
	t.Setenv("AWS_REGION", region)
	t.Setenv("AWS_ACCESS_KEY_ID", key)
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
}

func makeBucket(t testing.TB, endpoint, key, secret string) error {
	u, err := url.Parse(endpoint)
	if err != nil {
		return err
	}
	client, err := minio.New(u.Host, &minio.Options{
		Creds: credentials.NewStaticV4(key, secret, ""), Secure: u.Scheme == "https", Region: region,
	})
	if err != nil {
		return err
	}
	err = client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{})
	// Another test may have got there first.
	if exists, _ := client.BucketExists(t.Context(), bucket); exists {
		return nil
	}
	return err
}
