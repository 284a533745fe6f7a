package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/version"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and the kernel set that this machine uses",
		Example: "  sneq version",
		Args:    named(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "sneq %s (%s, %s/%s, kernels %s)\n",
				version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH, simd.Available()[0].Name())
			return err
		},
	}
}
