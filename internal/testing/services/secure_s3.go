package services

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// MinIO starts a server of the test's own in a region, with TLS from a private authority, and points the AWS_* variables
// at it. It returns the administrator's client. Without minio on PATH the test is skipped, or fails if CI is set.
func MinIO(t testing.TB, region string) *minio.Client {
	t.Helper()
	program := Program(t, "minio")
	host, certificates, key, secret := "127.0.0.1:"+FreePort(t), NewCertificates(t), rand.Text()[:16], rand.Text()

	server := exec.CommandContext(t.Context(), program, "server", "--quiet", "--address", host,
		"--certs-dir", filepath.Dir(certificates.Cert), t.TempDir())
	server.Env = []string{
		"HOME=" + t.TempDir(), "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
		"MINIO_ROOT_USER=" + key, "MINIO_ROOT_PASSWORD=" + secret, "MINIO_SITE_REGION=" + region,
	}
	server.Stderr = t.Output()
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })

	authority, err := os.ReadFile(certificates.CA)
	must(t, err)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: x509.NewCertPool()}}
	transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(authority)
	client, err := minio.New(host, &minio.Options{
		Creds: credentials.NewStaticV4(key, secret, ""), Secure: true, Region: region, Transport: transport, MaxRetries: 1,
	})
	must(t, err)
	patiently(t, func() error {
		_, err := client.ListBuckets(t.Context())
		return err
	})
	UseS3(t, "https://"+host, key, secret)
	t.Setenv("AWS_REGION", region)
	t.Setenv("AWS_CA_BUNDLE", certificates.CA)
	return client
}

// SecureS3 starts a MinIO with one bucket. The function that it returns swaps the credentials for ones that a policy confines.
func SecureS3(t testing.TB, bucket string) (confine func(policy string)) {
	t.Helper()
	client := MinIO(t, region)
	patiently(t, func() error { return client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}) })
	key, secret := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")

	return func(policy string) {
		session := credentials.STSAssumeRole{
			Client: client.CredContext().Client, STSEndpoint: client.EndpointURL().String(),
			Options: credentials.STSAssumeRoleOptions{AccessKey: key, SecretKey: secret, Policy: policy, Location: region},
		}
		var value credentials.Value
		patiently(t, func() (err error) {
			value, err = session.RetrieveWithCredContext(nil)
			return err
		})
		t.Setenv("AWS_ACCESS_KEY_ID", value.AccessKeyID)
		t.Setenv("AWS_SECRET_ACCESS_KEY", value.SecretAccessKey)
		t.Setenv("AWS_SESSION_TOKEN", value.SessionToken)
	}
}

// patiently repeats a request to a server that is still starting.
func patiently(t testing.TB, request func() error) {
	t.Helper()
	err := request()
	for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); err = request() {
		time.Sleep(100 * time.Millisecond)
	}
	must(t, err)
}
