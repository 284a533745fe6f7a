// Package pick takes values from a slice by their places.
package pick

// Subset returns the values at some places, or nil if there are no values.
func Subset[T any, I int | int32](values []T, places []I) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

// Places returns the last place of each name.
func Places(names []string) map[string]int {
	places := make(map[string]int, len(names))
	for place, name := range names {
		places[name] = place
	}
	return places
}

// All returns 0 to n-1.
func All(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}
