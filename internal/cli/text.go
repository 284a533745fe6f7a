package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/dustin/go-humanize"
)

func bytesText(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// writeTable writes rows of cells as aligned columns, and then some lines.
func writeTable(w io.Writer, rows [][]string, lines ...string) error {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // a Builder cannot fail
	for _, line := range lines {
		text.WriteString(line + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// plain spells out the tabs, line breaks and escapes in others' text, so that it cannot steer a terminal.
func plain(cells ...string) []string {
	for i, cell := range cells {
		quoted := strconv.QuoteToGraphic(cell)
		cells[i] = quoted[1 : len(quoted)-1]
	}
	return cells
}

// printable quotes a file's text if a terminal would act on it.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
