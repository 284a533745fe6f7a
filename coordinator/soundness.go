package coordinator

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sneq/sneq/internal/feature"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/recipe"
	"github.com/sneq/sneq/internal/survey"
)

// verdicts are what a sample of the rows says of a table. They are kept with it, so a warm run judges as a cold one does.
type verdicts struct {
	Counts   bool             `json:"counts,omitempty"`
	Droplets *survey.Droplets `json:"droplets,omitempty"`
	// Dominant lists the named columns that drown the rest.
	Dominant []int `json:"dominant,omitempty"`
	// Fill is a value that drowns the rest.
	Fill *located `json:"fill,omitempty"`
}

// A located value has its row and column, from 0.
type located struct {
	Value float64 `json:"value"`
	At    [2]int  `json:"at"`
}

// judge follows the reading of the values and names.
func (s *ingest) judge(sample *survey.Sample, filtered bool) {
	s.Counts = s.Min >= 0 && sample.Counts()
	if s.SingleCell && s.Counts && !filtered {
		s.Droplets = sample.EmptyDroplets()
	}
	for _, extreme := range []located{{s.Min, s.MinAt}, {s.Max, s.MaxAt}} {
		if sample.Swamps(extreme.At[1], extreme.Value) {
			s.Fill = &extreme
		}
	}
	if s.HasFeatures {
		if dominant := sample.Dominant(); dominant != nil && !feature.AreComponents(s.names.features, dominant) {
			s.Dominant = dominant
		}
	}
}

// checkSound refuses a table whose map would mean nothing. A recipe that was asked for vouches for the values' scale.
func (s *ingest) checkSound(asked, resolved job.Options) error {
	switch {
	case resolved.Given():
		return nil
	case s.Droplets != nil:
		return invalid.Errorf("this looks like an unfiltered droplet matrix: %.0f%% of the rows have at most %g counts, where a cell has about %g, "+
			"and they would form false clusters; give the filtered matrix, or filter this one, as with --min-counts %g or --min-genes "+
			"(--min-counts 0 maps every row)", 100*s.Droplets.Share, s.Droplets.Total, s.Droplets.CellTotal, min(500, math.Ceil(s.Droplets.CellTotal/4)))
	case asked.Recipe != job.Auto || resolved.Recipe != recipe.None:
		return nil
	case s.Fill != nil:
		return invalid.Errorf("%s, so far from the other values that their differences would be lost beside it; "+
			"if it stands for a missing value, fill it in or remove the row, or else pass --recipe none", s.where(*s.Fill))
	case s.Dominant != nil:
		return s.refuseDominant()
	}
	return nil
}

func (s *ingest) refuseDominant() error {
	var quoted []string
	for _, column := range s.Dominant {
		quoted = append(quoted, fmt.Sprintf("%.60q", s.names.features[column]))
	}
	subject, it := "column %s varies", "it"
	if len(quoted) > 1 {
		subject, it = "columns %s vary", "them"
	}
	return invalid.Errorf(subject+" so much more than the other %d that the map would show nothing else; leave %s out with --drop, "+
		"give all columns equal weight with --recipe scale (or arcsinh, for cytometry), or pass --recipe none if the scale is meant",
		strings.Join(quoted, ", "), s.Columns-len(quoted), it)
}

// suits refuses a recipe that cannot take the values.
func (s *ingest) suits(kind string) error {
	if s.Min < 0 && (kind == recipe.Counts || kind == recipe.Log1p) {
		cure := "give the raw values"
		if s.Matrix != "" {
			cure = "pick the raw values in place of " + s.Matrix + " with --use"
		}
		return invalid.Errorf("%s, and the %s recipe takes no negative value; %s, or make the map with --recipe none",
			s.least(), kind, cure)
	}
	if !s.Counts && kind == recipe.Counts {
		s.warn("the counts recipe is for raw counts, and these values do not look like counts")
	}
	return nil
}

// least says where the least value is.
func (s *ingest) least() string { return s.where(located{s.Min, s.MinAt}) }

// where says where a value is in the input.
func (s *ingest) where(v located) string {
	row, column := v.At[0], strconv.Itoa(v.At[1]+1)
	if s.names.Kept != nil {
		row = int(s.names.Kept[row])
	}
	if s.HasFeatures {
		column = strconv.Quote(s.names.features[v.At[1]])
	}
	return fmt.Sprintf("row %d, column %s is %g", row+1, column, v.Value)
}
