package naming

import (
	"regexp"
	"slices"
	"strings"
)

// A Meaning is what a column of numbers is known to hold by its name, if that is no feature.
type Meaning string

// The meanings are worded for a note.
const (
	NoMeaning    Meaning = ""
	ID           Meaning = "an id"
	time         Meaning = "a time"
	qualityScore Meaning = "a quality measure"
	Annotation   Meaning = "an annotation"
)

// IsAmount reports whether the numbers measure something, rather than name it.
func (m Meaning) IsAmount() bool { return m == time || m == qualityScore }

var (
	idName = regexp.MustCompile(`(?i)^(id|index|barcodes?|row[_. ]?names?|unnamed: 0(\.\d+)?|.*[_. -](id|barcode)|(cell|sample|row)id)$`)
	// These words could name a measurement, unless they come first.
	firstIDNames = SetOf("cell sample name row idx gene obs")
	// Labels are the usual names of a column to colour by, in lower case.
	Labels = SetOf("label labels class cluster clusters cell_type celltype target group batch leiden louvain seurat_clusters")

	// The patterns are for names in lower case, with an underscore for each run of punctuation.
	namesByMeaning = []struct {
		Meaning
		*regexp.Regexp
	}{
		{ID, anyOf(`(cell|event|object|entity|row|sample|image|spot|obs|record|nucleus|roi|track|fov|file)`+
			`_?(id|index|idx|number|num|no|nr|label|#)`,
			`events?|label|idx|#|level_0`)},
		{time, anyOf(`(acquisition_|elapsed_)?time(_?(stamp|point))?(_(s|ms|us|sec|seconds|min|h|hours|days|msw|lsw))?`,
			`hdr_t|date|datetime`)},
		{qualityScore, anyOf(`n_?(genes?|umis?|counts?|features?|reads)(_\w+)?`, `(log1p|log10)_(total|n)_\w+`,
			`total_(counts|umis?|features|reads)(_\w+)?|(grand_)?totals?|sum`,
			`(pct|percent|perc|fraction|frac)_?(counts_\w+|mt|mito\w*|ribo\w*|rb|hb)`,
			`(mt|mito|ribo)_?(pct|percent|frac|fraction|ratio)`,
			`(umi|gene|tscp|m?read|transcript)_counts?|(lib|library)_?size|size_?factors?`, `(doublet|scrublet|s|g2m)_scores?`,
			`event_length`,
			`(no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)`)},
		{Annotation, anyOf(`labels|class|(\w+_|meta)?clusters?|cell_?type|target|group|batch`,
			`(leiden|louvain|flowsom|phenograph|kmeans)(_\w+)?|\w+_snn_res_\w+`,
			`cell|gene|sample|donor|patient|condition|replicate|plate|well|fov`)},
	}
	// The shape of a mass cytometer's pulse. Elsewhere these words name measurements.
	pulseNames = SetOf("center offset width residual")
	// GeneFacts matches what tools that count reads say of each gene, beside the samples' columns.
	GeneFacts = anyOf(`(gene_|transcript_|effective_|exon_)?(length|start|end)(_position)?|chr|chrom|chromosome(_name)?|stop|strand|width`,
		`gc(_content|_percent)?|entrez(_?gene)?(_?id)?|gene_?id`)
	// GeneHeading matches what the column of names is called in a table that has a row for each gene.
	GeneHeading = anyOf(`(ensembl_|hgnc_|mgi_)?(genes?|symbols?|gene_?(id|name|symbol)s?)`)

	punctuation = regexp.MustCompile(`[^\pL\pN#]+`)
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.Join(patterns, "|") + ")$")
}

// Plain returns a name in lower case, with an underscore for each run of punctuation.
func Plain(name string) string {
	return strings.Trim(punctuation.ReplaceAllString(strings.ToLower(name), "_"), "_")
}

// IsID reports whether a column is named like one of ids. More names count for a table's first.
func IsID(name string, first bool) bool {
	return idName.MatchString(name) || first && firstIDNames[strings.ToLower(name)]
}

// MeaningOf goes by the name alone, where MeaningsOf also looks at the other columns.
func MeaningOf(name string) Meaning {
	plain := Plain(name)
	for _, known := range namesByMeaning {
		if known.MatchString(plain) {
			return known.Meaning
		}
	}
	return NoMeaning
}

// MeaningsOf returns what each of a table's columns is known to hold.
func MeaningsOf(names []string) []Meaning {
	meanings := make([]Meaning, len(names))
	hasPulse := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, "event_length") })
	for j, name := range names {
		meanings[j] = MeaningOf(name)
		if hasPulse && pulseNames[Plain(name)] {
			meanings[j] = qualityScore
		}
	}
	return meanings
}
