package dataset

import (
	"regexp"
	"slices"
	"strings"
)

// A meaning is what a column of numbers is known to hold by its name, if that is no feature.
type meaning string

const (
	unknownMeaning meaning = ""
	anID           meaning = "an id"
	aTime          meaning = "a time"
	aQualityScore  meaning = "a quality measure"
	anAnnotation   meaning = "an annotation"
)

func (m meaning) isAmount() bool { return m == aTime || m == aQualityScore }

var (
	idName = regexp.MustCompile(`(?i)^(id|index|barcodes?|row[_. ]?names?|unnamed: 0(\.\d+)?|.*[_. -](id|barcode)|(cell|sample|row)id)$`)
	// These words could name a measurement, unless they come first.
	firstIDNames = setOf("cell sample name row idx gene obs")
	labelNames   = setOf("label labels class cluster clusters cell_type celltype target group batch leiden louvain seurat_clusters")

	// The patterns are for names in lower case, with an underscore for each run of punctuation.
	namesByMeaning = []struct {
		meaning
		*regexp.Regexp
	}{
		{anID, anyOf(`(cell|event|object|entity|row|sample|image|spot|obs|record|nucleus|roi|track|fov|file)_?(id|index|idx|number|num|no|nr|label|#)`,
			`events?|label|idx|#|level_0`)},
		{aTime, anyOf(`(acquisition_|elapsed_)?time(_?(stamp|point))?(_(s|ms|us|sec|seconds|min|h|hours|days|msw|lsw))?|hdr_t|date|datetime`)},
		{aQualityScore, anyOf(`n_?(genes?|umis?|counts?|features?|reads)(_\w+)?`, `(log1p|log10)_(total|n)_\w+`, `total_(counts|umis?|features|reads)(_\w+)?`,
			`(pct|percent|perc|fraction|frac)_?(counts_\w+|mt|mito\w*|ribo\w*|rb|hb)`, `(mt|mito|ribo)_?(pct|percent|frac|fraction|ratio)`,
			`(umi|gene|tscp|m?read|transcript)_counts?|(lib|library)_?size|size_?factors?`, `(doublet|scrublet|s|g2m)_scores?`, `event_length`,
			`(no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)`)},
		{anAnnotation, anyOf(`labels|class|(\w+_|meta)?clusters?|cell_?type|target|group|batch|(leiden|louvain|flowsom|phenograph|kmeans)(_\w+)?|\w+_snn_res_\w+`,
			`cell|gene|sample|donor|patient|condition|replicate|plate|well|fov`)},
	}
	// The shape of a mass cytometer's pulse. Elsewhere these words name measurements.
	pulseNames = setOf("center offset width residual")
	// What tools that count reads say of each gene, beside the samples' columns.
	geneFacts = anyOf(`(gene_|transcript_|effective_|exon_)?(length|start|end)(_position)?|chr|chrom|chromosome(_name)?|stop|strand|width`,
		`gc(_content|_percent)?|entrez(_?gene)?(_?id)?|gene_?id`)
	// What the column of names is called in a table that has a row for each gene.
	geneHeading = anyOf(`(ensembl_|hgnc_|mgi_)?(genes?|symbols?|gene_?(id|name|symbol)s?)`)

	punctuation = regexp.MustCompile(`[^\pL\pN#]+`)
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.Join(patterns, "|") + ")$")
}

func plainName(name string) string {
	return strings.Trim(punctuation.ReplaceAllString(strings.ToLower(name), "_"), "_")
}

func isIDName(name string, first bool) bool {
	return idName.MatchString(name) || first && firstIDNames[strings.ToLower(name)]
}

func meaningOf(name string) meaning {
	plain := plainName(name)
	for _, known := range namesByMeaning {
		if known.MatchString(plain) {
			return known.meaning
		}
	}
	return unknownMeaning
}

// meaningsOf returns what each of a table's columns is known to hold.
func meaningsOf(names []string) []meaning {
	meanings := make([]meaning, len(names))
	hasPulse := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, "event_length") })
	for j, name := range names {
		meanings[j] = meaningOf(name)
		if hasPulse && pulseNames[plainName(name)] {
			meanings[j] = aQualityScore
		}
	}
	return meanings
}
