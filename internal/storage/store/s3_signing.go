package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/sneq/sneq/internal/invalid"
)

// A signInError is a failure to get credentials. It already names its cause and cure.
type signInError struct {
	error
	passing bool
}

func (e signInError) Unwrap() error { return e.error }

// passingFailures are the SDK's, and STS's two ways of saying that it could not reach the identity provider.
var passingFailures = retry.IsErrorRetryables(append([]retry.IsErrorRetryable{
	retry.RetryableErrorCode{Codes: map[string]struct{}{"IDPCommunicationError": {}, "InvalidIdentityToken": {}}},
	retry.RetryableHTTPStatusCode{Codes: map[int]struct{}{429: {}}},
}, retry.DefaultRetryables...))

// explainSignIn marks as invalid only a failure that is sure to last.
func explainSignIn(err error) signInError {
	_, process := errors.AsType[*processcreds.ProviderError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unreachable := errors.AsType[*url.Error](err)
	switch {
	case process:
		// The SDK's message may quote what the program printed, which is the secret.
		return signInError{error: errors.New("the AWS profile's credential_process gave no credentials; run it yourself to see why")}
	case untrusted:
		return signInError{error: invalid.Errorf("cannot ask for S3 credentials (%w); add that server's authority to AWS_CA_BUNDLE", err)}
	case unreachable || errors.Is(err, context.DeadlineExceeded):
		return signInError{fmt.Errorf("cannot ask for S3 credentials (%w); "+
			"check the network, or unset SNEQ_S3_ROLE where there is no role", err), true}
	case passingFailures.IsErrorRetryable(err).Bool():
		return signInError{fmt.Errorf("cannot get S3 credentials for now (%w); try again", err), true}
	}
	return signInError{error: invalid.Errorf("got no S3 credentials (%w); check the role or profile, or sign in again", err)}
}

// credentials makes one attempt to get current credentials, which as a rule are cached.
func (a *account) credentials(ctx context.Context) (aws.Credentials, error) {
	keys := a.keys
	// Tools that renew a session rewrite the shared credentials file under a running worker.
	if a.outdated() {
		newer, err := sharedAccount(ctx, a.retryPolicy)
		if err == nil && newer.keys != nil && *newer.endpoint == *a.endpoint {
			keys = newer.keys
		}
	}
	found, err := keys.Retrieve(ctx)
	// The cache hides a failed renewal behind the old credentials, even once they have expired.
	if err == nil && found.Expired() {
		keys.Invalidate()
		found, err = keys.Retrieve(ctx)
	}
	if err != nil {
		return found, cmp.Or(ctx.Err(), error(explainSignIn(err)))
	}
	return found, nil
}

// signIn waits out a passing failure to get credentials, which may take longer than a first request to S3 is given.
func (a *account) signIn(ctx context.Context) error {
	if a.keys == nil {
		return nil
	}
	return a.retryPolicy.retry(ctx, func() error {
		_, err := a.credentials(ctx)
		return err
	})
}

// renew drops credentials that S3 has refused as expired, and reports whether others can be had.
func (a *account) renew(ctx context.Context, refusal error) bool {
	if a.keys == nil || !strings.HasPrefix(answerIn(refusal).Code, "ExpiredToken") {
		return false
	}
	found, err := a.keys.Retrieve(ctx)
	if err == nil && !found.CanExpire {
		return false
	}
	a.keys.Invalidate()
	return true
}

// signer gives minio-go the account's credentials. It leaves caching to the SDK.
type signer struct{ *account }

func (signer) IsExpired() bool { return true }

func (s signer) Retrieve() (credentials.Value, error) {
	return s.RetrieveWithCredContext(&credentials.CredContext{})
}

func (s signer) RetrieveWithCredContext(c *credentials.CredContext) (credentials.Value, error) {
	if s.keys == nil {
		return credentials.Value{SignerType: credentials.SignatureAnonymous}, nil
	}
	found, err := s.credentials(cmp.Or(c.Context, context.Background()))
	return credentials.Value{
		AccessKeyID: found.AccessKeyID, SecretAccessKey: found.SecretAccessKey, SessionToken: found.SessionToken,
		SignerType: credentials.SignatureV4,
	}, err
}
