package store

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/sneq/sneq/internal/invalid"
)

// containerHost is where ECS serves AWS_CONTAINER_CREDENTIALS_RELATIVE_URI.
const containerHost = "http://169.254.170.2"

const howToSignIn = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, name a profile in AWS_PROFILE, " +
	"or set SNEQ_S3_ROLE=true to use the instance's or pod's role"

func roleWanted() (bool, error) {
	role, err := strconv.ParseBool(cmp.Or(os.Getenv("SNEQ_S3_ROLE"), "false"))
	if err != nil {
		return false, invalid.Errorf("SNEQ_S3_ROLE is neither true nor false; set it to true to use the instance's or pod's role")
	}
	return role, nil
}

// findCredentials returns the SDK's source of credentials, or nil if there is none, without asking it yet.
// The SDK takes a machine's role whenever it finds nothing better. Here it is taken if and only if it is wanted.
func findCredentials(ctx context.Context, settings aws.Config, p retryPolicy, role bool) (*aws.CredentialsCache, error) {
	env, err := config.NewEnvConfig()
	if err != nil {
		return nil, badSettings(err)
	}
	stsAddress := endpointOf(ctx, settings, "STS")
	options := []func(*config.LoadOptions) error{
		config.WithDefaultRegion("us-east-1"), // STS needs one
		config.WithEndpointCredentialOptions(func(o *endpointcreds.Options) { o.HTTPClient = settings.HTTPClient }),
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) { o.Client = redirect(o.Client, stsAddress) }),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) { o.Client = redirect(o.Client, stsAddress) }),
	}
	if !role && !env.Credentials.HasKeys() {
		// Naming the profile puts it before a pod's web identity.
		options = append(options, config.WithSharedConfigProfile(cmp.Or(env.SharedConfigProfile, "default")))
	}
	found, err := loadSettings(ctx, p, role, options...)
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok && missing.Profile == "default" {
		return nil, nil
	}
	if err != nil {
		return nil, badSettings(err)
	}

	keys := found.Credentials.(*aws.CredentialsCache)
	sources := keys.ProviderSources()
	switch {
	case role == slices.ContainsFunc(sources, isMachineRole):
		return keys, nil
	case role:
		return aws.NewCredentialsCache(machineRole(found, env, stsAddress)), nil
	case slices.Contains(sources, aws.CredentialSourceProfileNamedProvider):
		return nil, invalid.Errorf("the AWS profile has a credential_source; " +
			"set SNEQ_S3_ROLE=true to let it use the instance's or pod's role")
	}
	return nil, nil
}

func isMachineRole(source aws.CredentialSource) bool {
	return source == aws.CredentialSourceEnvVarsSTSWebIDToken || source == aws.CredentialSourceHTTP || source == aws.CredentialSourceIMDS
}

// machineRole returns the role that the SDK would have found, were there no keys or profile to hide it.
func machineRole(settings aws.Config, env config.EnvConfig, stsAddress string) aws.CredentialsProvider {
	if env.WebIdentityTokenFilePath != "" {
		client, token := redirect(sts.NewFromConfig(settings), stsAddress), stscreds.IdentityTokenFile(env.WebIdentityTokenFilePath)
		return stscreds.NewWebIdentityRoleProvider(client, env.RoleARN, token, func(o *stscreds.WebIdentityRoleOptions) {
			o.RoleSessionName = env.RoleSessionName
		})
	}
	address := env.ContainerCredentialsEndpoint
	if env.ContainerCredentialsRelativePath != "" {
		address = containerHost + env.ContainerCredentialsRelativePath
	}
	if address == "" {
		return ec2rolecreds.New(func(o *ec2rolecreds.Options) { o.Client = imds.NewFromConfig(settings) })
	}
	return endpointcreds.New(address, func(o *endpointcreds.Options) {
		o.HTTPClient, o.Retryer, o.AuthorizationToken = settings.HTTPClient, settings.Retryer(), env.ContainerAuthorizationToken
		if file := os.Getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"); file != "" {
			o.AuthorizationTokenProvider = endpointcreds.TokenProviderFunc(func() (string, error) {
				token, err := os.ReadFile(file)
				return strings.TrimSpace(string(token)), err
			})
		}
	})
}

// redirect points an STS client at an address. The SDK makes these clients before it reads AWS_ENDPOINT_URL
// or a profile's endpoint_url, so they would take a private server's tokens to Amazon.
func redirect[Client any](client Client, address string) Client {
	made, ok := any(client).(*sts.Client)
	if !ok || address == "" {
		return client
	}
	return any(sts.New(made.Options(), func(o *sts.Options) { o.BaseEndpoint = &address })).(Client)
}
