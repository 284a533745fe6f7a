package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/recipe"
)

// DefaultMaxMissing is the share of a model's columns that a new table may lack.
const DefaultMaxMissing = 0.2

// Match returns the model's selection as it applies to a new table, and the names of the columns that
// the table lacks. It goes by name if both have names, and else by position.
func (f *File) Match(features []string, columns int, maxMissing float64) (s recipe.Selection, missing []string, err error) {
	s, missing = f.Selection, []string{}
	if len(f.Features) == 0 || features == nil {
		if columns != f.Columns {
			return s, nil, invalid.Errorf("the input has %d columns and the model has %d, and one of them has no column names to match by; "+
				"give the model's columns in their order", columns, f.Columns)
		}
		return s, missing, nil
	}
	places := pair(f.Features, features)
	s.Sources = slices.Clone(s.Sources)
	for i, source := range s.Sources {
		if s.Sources[i] = places[source]; places[source] == recipe.Missing {
			missing = append(missing, f.Features[source])
		}
	}
	if share := float64(len(missing)) / float64(len(s.Sources)); share > maxMissing || share == 1 {
		return s, nil, invalid.Errorf("the input lacks %d of the %d columns that the model uses (%s), and --max-missing allows %g%%; "+
			"give it the model's column names, or raise the limit", len(missing), len(s.Sources), Some(missing), 100*maxMissing)
	}
	return s, missing, nil
}

// Some quotes the first few of a list of names.
func Some(names []string) string {
	const few = 5
	text := strings.Trim(fmt.Sprintf("%.40q", names[:min(len(names), few)]), "[]")
	if len(names) > few {
		text += " ..."
	}
	return text
}

// pair returns the place of each wanted name among those offered: an equal name, or failing that one
// that is equal but for letter case. Repeats of a name pair up in order.
func pair(wanted, offered []string) []int32 {
	places, taken := slices.Repeat([]int32{recipe.Missing}, len(wanted)), make([]bool, len(offered))
	for _, spell := range []func(string) string{strings.TrimSpace, strings.ToLower} {
		free := map[string][]int32{}
		for place, name := range offered {
			if !taken[place] {
				free[spell(name)] = append(free[spell(name)], int32(place))
			}
		}
		for i, name := range wanted {
			if rest := free[spell(name)]; places[i] == recipe.Missing && len(rest) > 0 {
				places[i], taken[rest[0]], free[spell(name)] = rest[0], true, rest[1:]
			}
		}
	}
	return places
}
