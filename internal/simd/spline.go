package simd

// locate returns the first node of a coordinate's stencil, and the offset from the second.
func locate(frame *[3][4]float32, axis int, v float32) (node int, t float32) {
	u := (v - frame[0][axis]) * frame[1][axis]
	if !(u > 0) {
		u = 0
	}
	if u > frame[2][axis] {
		u = frame[2][axis]
	}
	node = int(u)
	return node, u - float32(node)
}

// spline returns the weights of a cubic B-spline's four nodes.
func spline(t float32) [4]float32 {
	s := 1 - t
	return [4]float32{s * s * s * (1.0 / 6), t*t*(0.5*t-1) + 2.0/3, s*s*(0.5*s-1) + 2.0/3, t * t * t * (1.0 / 6)}
}

// splineSlope is the derivative of spline.
func splineSlope(t float32) [4]float32 {
	s := 1 - t
	return [4]float32{-0.5 * s * s, t * (1.5*t - 2), -s * (1.5*s - 2), 0.5 * t * t}
}

func dot(a, b *[4]float32) float32 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] }

func (portable) Bounds(points []float32) (low, high [2]float32) {
	low, high = [2]float32(points), [2]float32(points)
	for i, v := range points {
		if v < low[i&1] {
			low[i&1] = v
		}
		if v > high[i&1] {
			high[i&1] = v
		}
	}
	return low, high
}

func (portable) Spread(g *Grid, points []float32) {
	frame := g.frame()
	for i := 0; i < len(points); i += 2 {
		x, tx := locate(&frame, 0, points[i])
		y, ty := locate(&frame, 1, points[i+1])
		wx := spline(tx)
		for r, wy := range spline(ty) {
			row := (*[4]float32)(g.Values[(y+r)*g.Width+x:])
			row[0] += wy * wx[0]
			row[1] += wy * wx[1]
			row[2] += wy * wx[2]
			row[3] += wy * wx[3]
		}
	}
}

func (portable) Interpolate(dst []float32, g *Grid, points []float32, factor float32) float64 {
	frame := g.frame()
	var sum float64
	for i := 0; i < len(points); i += 2 {
		x, tx := locate(&frame, 0, points[i])
		y, ty := locate(&frame, 1, points[i+1])
		wx, sx, wy, sy := spline(tx), splineSlope(tx), spline(ty), splineSlope(ty)
		var values, slopes [4]float32
		for r := range 4 {
			row := (*[4]float32)(g.Values[(y+r)*g.Width+x:])
			values[r], slopes[r] = dot(row, &wx), dot(row, &sx)
		}
		dst[i], dst[i+1] = factor*dot(&slopes, &wy), factor*dot(&values, &sy)
		sum += float64(dot(&values, &wy))
	}
	return sum
}
