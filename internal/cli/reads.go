package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/job/jobfile"
)

// These flags and variables name files that a command reads beside its data.
var (
	settingsFlags     = []string{jobfile.Flag, "nats-creds", "nats-nkey", "nats-ca", "nats-cert", "nats-key"}
	settingsVariables = []string{
		"AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_CA_BUNDLE", "AWS_WEB_IDENTITY_TOKEN_FILE",
		"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", "SSL_CERT_FILE",
	}
)

// settingsFiles lists the job file, the credentials and the program itself.
func settingsFiles(cmd *cobra.Command) (paths []string) {
	for _, name := range settingsFlags {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			paths = append(paths, flag.Value.String())
		}
	}
	for _, name := range settingsVariables {
		paths = append(paths, os.Getenv(name))
	}
	if home, err := os.UserHomeDir(); err == nil {
		paths = append(paths, filepath.Join(home, ".aws", "credentials"), filepath.Join(home, ".aws", "config"))
	}
	if program, err := os.Executable(); err == nil {
		paths = append(paths, program)
	}
	return paths
}

// reads reports whether writing to an output would change one of the inputs, or a file of settings.
func reads(cmd *cobra.Command, output string, inputs []string) bool {
	written := statOf(output, cmd.OutOrStdout())
	return slices.ContainsFunc(slices.Concat(inputs, settingsFiles(cmd)), func(input string) bool {
		if input != standardStream && output != standardStream {
			return sameFile(output, input)
		}
		read := statOf(input, cmd.InOrStdin())
		return read != nil && written != nil && read.Mode().IsRegular() && os.SameFile(read, written)
	})
}

// statOf describes the file at a path, or the one that the shell put behind the stream. It is nil if there is none.
func statOf(path string, stream any) (info os.FileInfo) {
	if path != standardStream {
		info, _ = os.Stat(path)
	} else if file, ok := stream.(*os.File); ok {
		info, _ = file.Stat()
	}
	return info
}
