package job

import "math"

// leastWarmShare of a cold run's later iterations is time for the gains to build up and new rows to
// settle. More would go to spreading the whole map, which a cold run leaves unfinished.
const leastWarmShare = 0.2

// Warm returns resolved options for a start from a finished map, to which a share of the rows are new.
// There are no early iterations, and of the others that share is run: at most those of a map's last level.
func (o Options) Warm(newShare float64) Options {
	later := o.Iterations - min(o.schedule().early, o.Iterations/3)
	iterations := int(math.Ceil(float64(later) * max(newShare, leastWarmShare)))
	if o.Levels > 1 {
		iterations = min(iterations, o.Iterations/levelShare)
	}
	o.Init, o.Levels, o.Iterations = InitWarm, 1, iterations
	return o
}
