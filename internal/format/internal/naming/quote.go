package naming

import (
	"fmt"
	"strconv"
	"strings"
)

// QuoteList quotes at most limit names for a message.
func QuoteList(names []string, limit int) string {
	var quoted []string
	for _, name := range names[:min(limit, len(names))] {
		quoted = append(quoted, Quote(name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > limit {
		list += fmt.Sprintf(" and %d more", len(names)-limit)
	}
	return list
}

// Quote makes a file's text short and safe to print.
func Quote(text string) string {
	if short := fmt.Sprintf("%.60s", text); len(short) < len(text) {
		text = short + "..."
	}
	return strconv.Quote(text)
}

// FlagValue spells a name as it would be typed after a flag.
func FlagValue(name string) string {
	plain := strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-") == ""
	if plain && name != "" {
		return name
	}
	return Quote(name)
}
