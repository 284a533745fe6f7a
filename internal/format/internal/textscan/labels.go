package textscan

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/pick"
)

// quotedBySpaces matches a line as R's write.table leaves it: a quoted row name, and cells after single spaces.
var quotedBySpaces = regexp.MustCompile(`(?m)^"[^"\n]*"( ("[^"\n]*"|[^\s",;]+))+$`)

// LabelDelimiter returns the delimiter that splits nearly every line alike, and into how many
// columns. Width 1 means that the file is one label a line.
func LabelDelimiter(path string, head []byte) (delimiter rune, width int) {
	delimiters := []rune{'\t', ';', ','}
	if 2*len(quotedBySpaces.FindAllIndex(head, -1)) > bytes.Count(head, []byte{'\n'}) {
		delimiters = []rune{' '}
	}
	for _, delimiter := range delimiters {
		records := NewSample(path, head, delimiter).Records
		length, width := usualLength(records), 0
		rows := slices.DeleteFunc(slices.Clone(records), func(rec Record) bool { return len(rec.Cells) != length })
		for _, rec := range rows {
			width = max(width, rec.Filled())
		}
		if width < 2 || 3*len(rows) < 2*len(records) {
			continue
		}
		// "T cell, naive" is one label, unless what comes before the comma differs like an id.
		isProse := bytes.Contains(head, []byte{byte(delimiter), ' '}) && ProfileOf(ColumnOf(rows, 0)).IsCategory()
		if !isProse || len(rows) == len(records) && !ProfileOf(ColumnOf(rows, 1)).IsCategory() {
			return delimiter, width
		}
	}
	return 0, 1
}

// MarkMeasurements makes a column of text Numeric if it holds numbers, unless they seem to name clusters.
// Between semicolons, they may have decimal commas.
func MarkMeasurements(l dataset.Label, delimiter rune) dataset.Label {
	const mostClusters = 50
	spelt := make([]string, len(l.Levels))
	numbers, whole := 0, 0
	for i, level := range l.Levels {
		if delimiter == ';' {
			level = strings.Replace(level, ",", ".", 1)
		}
		if _, isNumber := (Notation{}).ParsePlain(level); isNumber {
			spelt[i] = level
			numbers++
		} else if level != "" && !missingMarks[strings.ToLower(level)] {
			return l
		}
		if IsInteger(level) {
			whole++
		}
	}
	if whole == numbers && numbers <= mostClusters || naming.Labels[strings.ToLower(l.Name)] ||
		naming.MeaningOf(l.Name) == naming.Annotation {
		return l
	}
	measured := dataset.NewLabel(l.Name, pick.Subset(spelt, l.Codes))
	measured.Numeric = true
	return measured
}
