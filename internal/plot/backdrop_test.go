package plot

import (
	"slices"
	"testing"
)

func TestBackdropLiesUnderTheRowsAndSetsTheFrame(t *testing.T) {
	s := points(2, 0, 0, 5, 5)
	s.Backdrop = []float32{0, 0, 10, 10, 10, 0}
	img := parsePNG(t, render(t, "map.png", s))
	const near, far = margin + inset, margin + maxSide - inset
	lone := cloud{rows: 3}.opacity()
	pale := blend(white, paleGrey, lone)
	checkColour(t, "the backdrop alone", img.At(far, near), pale)
	checkColour(t, "a row alone", img.At(margin+maxSide/2, margin+maxSide/2), blend(white, rgb(palette[0]), lone))
	checkColour(t, "a row on the backdrop", img.At(near, far), blend(pale, rgb(palette[0]), lone))
}

func TestSVGKeepsRowsAsCirclesOverAnyBackdrop(t *testing.T) {
	for dims := 1; dims <= 2; dims++ {
		s := blob(2, dims)
		s.Labels, s.Backdrop = labelled("a", "b"), blob(50, dims).Y
		s.Backdrop[0] = 1e6
		page := renderSVG(t, s)
		if len(page.Views) != 2 || len(page.Views[0].Dots) != 49 || page.Views[0].Dots[0].Fill != hex(paleGrey) ||
			len(page.Views[1].Dots) != 2 {
			t.Errorf("%d-D: got %+v, want 49 pale dots and then 2", dims, page.Views)
		}
		if !slices.Contains(page.Texts, "Pale grey: the model's 50 rows") || slices.Contains(page.Texts, "1 point lies outside the frame") {
			t.Errorf("%d-D: the text is %q", dims, page.Texts)
		}
		s.Backdrop = blob(maxCircles+1, dims).Y
		page = renderSVG(t, s)
		if len(page.Images) != 1 || len(page.Views) != 1 || len(page.Views[0].Dots) != 2 {
			t.Errorf("%d-D: got %d images and %+v, want a raster and 2 dots", dims, len(page.Images), page.Views)
		}
	}
}
