// Package version names the running build.
package version

import "runtime/debug"

// String returns the module's version as Go recorded it: a tag, a commit, or "(devel)".
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
