// Package version names the running build.
package version

import "runtime/debug"

// String returns the module's version as Go recorded it: a tag, a commit, or "(devel)".
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		// In a program that uses the library, sneq is not the main module.
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == "github.com/sneq/sneq" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
