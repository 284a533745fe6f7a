package job

import "math"

// leastWarmShare of a cold run's later iterations is time for the gains to build up and new rows to
// settle. More would go to spreading the whole map, which a cold run leaves unfinished.
const leastWarmShare = 0.2

// Warm returns the options for a start from a finished map, to which a share of the rows are new.
// There are no early iterations, and of the others that share is run.
func (o Options) Warm(newShare float64) Options {
	later := o.Iterations - min(o.schedule().early, o.Iterations/3)
	o.Init, o.Iterations = InitWarm, int(math.Ceil(float64(later)*max(newShare, leastWarmShare)))
	return o
}

// ColdInit returns the start that unresolved options have without an earlier map.
func (o Options) ColdInit() string {
	switch {
	case o.Init != Auto:
		return o.Init
	case o.HasDistances():
		return InitRandom
	}
	return InitPCA
}
