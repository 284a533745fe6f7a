package join

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/feature"
	"github.com/sneq/sneq/internal/format/internal/naming"
	"github.com/sneq/sneq/internal/format/internal/pick"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/survey"
)

// A member is one of a join's inputs that has rows.
type member struct {
	*dataset.Table
	file   string
	counts bool
	// signal is how much each feature says about the rows. It is their variances, but for genes.
	signal, variances []float64
	// centred is set if many values are negative, and floored if none is and many are zero.
	centred, floored bool
	// inUnion has each feature's place among those of all the members.
	inUnion []int32
}

func newMember(t *dataset.Table, file string, sample *survey.Sample) (*member, error) {
	if t.Features == nil {
		return nil, invalid.Errorf("%s has no feature names, and inputs are joined by name; give it a header, "+
			"pick a matrix that has names with --use, or stack the arrays in one file", file)
	}
	naming.MakeUnique(t.Features)
	m := &member{Table: t, file: file, counts: sample.Counts(), variances: sample.Variances()}
	m.signal, m.centred, m.floored = m.variances, sample.NegativeShare() > 0.25, sample.LikeExpression()
	// A handful of genes hold most of the variance of raw counts, and little of it once they are scaled.
	if t.SingleCell || floats.Sum(m.signal) == 0 {
		m.signal = sample.Filled()
	}
	return m, nil
}

// checkPreparedAlike refuses raw counts beside normalised values.
func checkPreparedAlike(members []*member) error {
	raw := slices.IndexFunc(members, func(m *member) bool { return m.SingleCell && m.counts })
	normalised := slices.IndexFunc(members, func(m *member) bool { return !m.counts })
	if raw < 0 || normalised < 0 {
		return nil
	}
	return invalid.Errorf("%s has raw counts and %s does not, so joined they would fall apart by file; give all as raw counts, "+
		"which --use may find in an .h5ad file's raw or layers, or prepare all alike", members[raw].file, members[normalised].file)
}

// A union is the features of all of a join's members.
type union struct {
	feature.List
	members []*member
	// owners counts the members that have each feature.
	owners []int
}

func newUnion(members []*member) *union {
	u := &union{members: members}
	// Those that give both names go first, so that they can link one that has only ids to one that has only symbols.
	for _, hasAliases := range []bool{true, false} {
		for _, m := range members {
			if (m.Aliases != nil) == hasAliases {
				u.add(m)
			}
		}
	}
	return u
}

func (u *union) add(m *member) {
	m.inUnion = feature.Pair(feature.List{Names: m.Features, Aliases: m.Aliases}, u.List)
	for j, place := range m.inUnion {
		if place == feature.Missing {
			place = int32(len(u.Names))
			u.Names, u.Aliases, u.owners = append(u.Names, m.Features[j]), append(u.Aliases, ""), append(u.owners, 0)
			if m.Aliases != nil {
				u.Aliases[place] = m.Aliases[j]
			}
		}
		m.inUnion[j] = place
		u.owners[place]++
	}
}

func (u *union) isShared(place int32) bool { return u.owners[place] == len(u.members) }

// shared returns the features that every member has, with the first one's order and names.
func (u *union) shared() (places []int32, names feature.List) {
	first := u.members[0]
	for j, place := range first.inUnion {
		if !u.isShared(place) {
			continue
		}
		alias := u.Aliases[place]
		if alias == first.Features[j] {
			alias = u.Names[place]
		}
		places, names.Names, names.Aliases = append(places, place), append(names.Names, first.Features[j]), append(names.Aliases, alias)
	}
	if !slices.ContainsFunc(names.Aliases, func(alias string) bool { return alias != "" }) {
		names.Aliases = nil
	}
	return places, names
}

// leftOut names the features that some member lacks.
func (u *union) leftOut() (names []string) {
	for place, name := range u.Names {
		if !u.isShared(int32(place)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// columnsOf returns a member's column for each of some places.
func (u *union) columnsOf(m *member, places []int32) []int {
	columns := make([]int, len(u.Names))
	for j, place := range m.inUnion {
		columns[place] = j
	}
	return pick.Subset(columns, places)
}

// check refuses a join whose shared features carry less than a share of some member's signal.
func (u *union) check(shared int, minShare float64) error {
	poorest, least := u.members[0], 1.0
	for _, m := range u.members {
		kept := 0.0
		for j, place := range m.inUnion {
			if u.isShared(place) {
				kept += m.signal[j]
			}
		}
		if share := kept / floats.Sum(m.signal); share < least {
			poorest, least = m, share
		}
	}
	odd, usual := u.extremes()
	if shared == 0 {
		return invalid.Errorf("%s has no feature in common with all the other inputs: it has %s, and %s has %s; "+
			"name the features alike in all",
			odd.file, naming.QuoteList(odd.Features, 3), usual.file, naming.QuoteList(usual.Features, 3))
	}
	if least < minShare {
		return invalid.Errorf("%s does not belong with the other inputs: it has %s where %s has %s, "+
			"and the %d features that all share carry only %.0f%% of the signal of %s, which has %d; "+
			"leave it out, name its features alike, or lower --min-shared to map on those alone",
			odd.file, naming.QuoteList(u.unshared(odd), 3), usual.file, naming.QuoteList(u.unshared(usual), 3), shared, 100*least,
			poorest.file, poorest.Columns)
	}
	return nil
}

// unlike says how two members seem to have been prepared in different ways, or returns "".
// Depth explains any scale of counts, and a few rows have no telling spread.
func (u *union) unlike() string {
	const leastRows, mostRatio = 30, 10
	members := slices.DeleteFunc(slices.Clone(u.members), func(m *member) bool { return m.Rows < leastRows || m.SingleCell && m.counts })
	if len(members) < 2 {
		return ""
	}
	centred := slices.IndexFunc(members, func(m *member) bool { return m.centred })
	floored := slices.IndexFunc(members, func(m *member) bool { return m.floored })
	if centred >= 0 && floored >= 0 {
		return fmt.Sprintf("many values of %s are negative, and those of %s stop at zero", members[centred].file, members[floored].file)
	}
	spreads := make([]float64, len(members))
	for i, m := range members {
		for j, place := range m.inUnion {
			if u.isShared(place) {
				spreads[i] += m.variances[j]
			}
		}
	}
	wide, narrow := floats.MaxIdx(spreads), floats.MinIdx(spreads)
	if ratio := math.Sqrt(spreads[wide] / spreads[narrow]); ratio > mostRatio && spreads[narrow] > 0 {
		return fmt.Sprintf("the values of %s spread %.3g times as far as those of %s", members[wide].file, ratio, members[narrow].file)
	}
	return ""
}

// extremes returns the members whose features the others share least and most.
func (u *union) extremes() (odd, usual *member) {
	agreement := make([]float64, len(u.members))
	for i, m := range u.members {
		for _, place := range m.inUnion {
			agreement[i] += float64(u.owners[place])
		}
	}
	// Of two that agree equally, the later is the odd one.
	least := 0
	for i := range agreement {
		if agreement[i] <= agreement[least] {
			least = i
		}
	}
	return u.members[least], u.members[floats.MaxIdx(agreement)]
}

// unshared names a member's features that are not shared, or all of them if none is.
func (u *union) unshared(m *member) (names []string) {
	for j, place := range m.inUnion {
		if !u.isShared(place) {
			names = append(names, m.Features[j])
		}
	}
	if names == nil {
		return m.Features
	}
	return names
}
