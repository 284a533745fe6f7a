package blob

import "strings"

func IsHidden(name string) bool { return strings.HasPrefix(name, ".") }

var PatternEscaper = strings.NewReplacer(`\`, `\\`, "?", `\?`, "[", `\[`)

func DisplayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}
