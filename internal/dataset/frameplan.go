package dataset

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// pandasFacts is what pandas records about a table beyond its columns' types.
type pandasFacts struct {
	// Index has, for each level, its column's name or a description of a range.
	Index   []json.RawMessage `json:"index_columns"`
	Columns []struct {
		Name string `json:"field_name"`
		Type string `json:"pandas_type"`
	} `json:"columns"`
}

// A rangeIndex is an index that pandas stores without a column.
type rangeIndex struct {
	Name        string
	Start, Step int64
}

// framePlan gives a frame's columns their roles, by the rules of delimited text.
type framePlan struct {
	columnRoles
	counting *rangeIndex // the ids, if they are a range other than 0, 1, 2, ...
}

func (f *frame) plan(opts Options, t *Table) (*framePlan, error) {
	p := &framePlan{columnRoles: columnRoles{file: f.name, hasHeader: true}}
	p.setNames(len(f.fields), func(j int) string { return f.fields[j].name })
	for j, field := range f.fields {
		p.unnamed[j] = p.unnamed[j] || strings.HasPrefix(field.name, "__index_level_")
	}
	if err := p.applyFlags(opts); err != nil {
		return nil, err
	}
	for j, field := range f.fields {
		switch isText := p.roles[j] == asID || p.roles[j] == asLabel; {
		case isText && (field.content == unreadable || field.content == vectors):
			return nil, invalid.Errorf("%s column %s holds neither text nor single numbers; name another for --id-column or --labels", f.name, quote(p.names[j]))
		case field.content == unreadable && p.roles[j] == undecided:
			p.roles[j] = dropped
			t.notef("column %s holds neither text nor numbers and is left out", quote(p.names[j]))
		case field.content == vectors && p.roles[j] == undecided:
			p.roles[j] = asVector
		}
	}
	p.applyPandas(f, t)
	profiles, err := f.profiles(p)
	if err != nil {
		return nil, err
	}
	p.decideRoles(t, func(j int) profile { return profiles[j] }, opts)
	return p, nil
}

// applyPandas takes the ids from the index, and keeps numeric categories as labels.
func (p *framePlan) applyPandas(f *frame, t *Table) {
	var facts pandasFacts
	_ = json.Unmarshal([]byte(f.pandas), &facts) // the columns can be read without it
	places := make(map[string]int, len(f.fields))
	for j, field := range f.fields {
		if p.roles[j] == undecided {
			places[field.name] = j
		}
	}
	givesIDs := len(facts.Index) == 1 && !slices.Contains(p.roles, asID)
	for _, level := range facts.Index {
		var (
			name   string
			counts rangeIndex
		)
		if json.Unmarshal(level, &name) != nil {
			if json.Unmarshal(level, &counts) == nil && givesIDs && counts != (rangeIndex{Step: 1}) {
				p.counting = &counts
			}
			continue
		}
		switch j, ok := places[name]; {
		case !ok:
		case givesIDs:
			p.roles[j] = asID
			t.notef("ids are taken from pandas' index")
		case p.unnamed[j] && f.fields[j].content != words:
			p.roles[j] = dropped
			t.notef("column %s is a row index and is left out", quote(name))
		case f.fields[j].content != words:
			p.roles[j] = asLabel
			t.notef("column %s is part of pandas' index and is kept as a label", quote(name))
		}
	}
	for _, column := range facts.Columns {
		if j, ok := places[column.Name]; ok && column.Type == "categorical" {
			f.fields[j].content = words
		}
	}
}

// profiles samples the undecided columns whose role can depend on their values. Their types settle the rest:
// text that looks like numbers, such as cluster names, is still text.
func (f *frame) profiles(p *framePlan) ([]profile, error) {
	samples := make([][]string, len(f.fields))
	sampled := slices.DeleteFunc(p.columnsWith(undecided), func(j int) bool {
		return f.fields[j].content != words && !isIDName(p.names[j], j == 0) && meaningOf(p.names[j]) != anID
	})
	_, err := f.each(func(g group, above int64) error {
		for _, j := range sampled {
			err := g.texts(j, func(cell string) error {
				if len(samples[j]) == sampleLines {
					return errEnough
				}
				samples[j] = append(samples[j], strings.Clone(cell))
				return nil
			})
			if err != nil && !errors.Is(err, errEnough) {
				return err
			}
		}
		if above+g.rows() >= sampleLines {
			return errEnough
		}
		return nil
	})
	profiles := make([]profile, len(f.fields))
	for j, field := range f.fields {
		k, p := number, &profiles[j]
		if field.content == words {
			k = word
		}
		p.cells = max(len(samples[j]), 1)
		p.count[k], p.distinct[k] = p.cells, max(len(NewLabel("", samples[j]).Levels), 1)
		if field.content == integers {
			p.integers = p.cells
		}
	}
	return profiles, err
}

// chooseVector returns the column of vectors that holds the features, or -1 if they are the columns of numbers.
func (p *framePlan) chooseVector(use string, t *Table) (int, error) {
	columns := p.columnsWith(asVector)
	var names []string
	for _, j := range columns {
		names = append(names, p.names[j])
	}
	at := 0
	switch found := matchName(names, use); {
	case use == "" && names == nil:
		return -1, nil
	case use == "" && len(names) > 1:
		return 0, invalid.Errorf("%s has %d columns of vectors (%s); choose one with --use", p.file, len(names), quoteList(names, 10))
	case use == "":
	case names == nil:
		return 0, invalid.Errorf("%s has no column of vectors for --use to name; leave the flag out", p.file)
	case found == nil:
		return 0, unknownName(p.file, "--use", use, names)
	default:
		at = found[0]
	}
	t.notef("the features are the vectors in column %s; --drop %s changes that", quote(names[at]), flagValue(names[at]))
	if numbers := p.columnsWith(asFeature); numbers != nil {
		t.notef("columns of single numbers are kept as labels: %d", len(numbers))
		for _, j := range numbers {
			p.roles[j] = asLabel
		}
	}
	return columns[at], nil
}
