// Package force sums the two halves of t-SNE's gradient. With w = 1/(1+d²),
//
//	∂C/∂yᵢ = 4 (Σⱼ pᵢⱼ w (yᵢ - yⱼ) - Σⱼ w² (yᵢ - yⱼ) / Z),    Z = Σᵢ Σⱼ w for j ≠ i.
//
// Edges gives the first sum, the attraction. Exact, Mesh and Tree give the second, the
// repulsion, with Z. Positions and forces are row-major, in 1, 2 or 3 dimensions.
//
// The methods with a Gaussian kernel split alike: Pull, BackgroundPull and Mixture attract, and the Gaussian sums repel.
// No result depends on the number of threads.
package force

// A Repulsion sums over all pairs of a map. It does one map at a time.
type Repulsion interface {
	// Repel sets row i of dst to Σⱼ w² (yᵢ - yⱼ), and returns Z.
	Repel(dst, y []float32) (z float64)
}
