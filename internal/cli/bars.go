package cli

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/sneq/sneq/internal/job"
)

// bars draws the current step as a progress bar, below the log lines written through it.
type bars struct {
	out io.Writer

	mu    sync.Mutex
	step  stepTimer
	frame *mpb.Progress // nil between steps
	bar   *mpb.Bar
	left  atomic.Value // a string
}

func (b *bars) update(p job.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.step.observe(p) {
		b.erase()
		b.left.Store("")
		b.frame = mpb.New(mpb.WithOutput(b.out), mpb.WithWidth(40), mpb.WithRefreshRate(100*time.Millisecond))
		// A total of 0 keeps the bar open until it is erased.
		b.bar = b.frame.AddBar(0,
			mpb.PrependDecorators(decor.Name(p.Stage+": "+p.Step, decor.WC{W: 28, C: decor.DindentRight})),
			mpb.AppendDecorators(decor.Percentage(decor.WC{W: 5}),
				decor.Any(func(decor.Statistics) string { return b.left.Load().(string) })))
		b.bar.SetTotal(p.Total, false)
	} else {
		b.left.Store("  " + b.step.left(p).String() + " left")
	}
	if b.frame == nil {
		return
	}
	b.bar.SetCurrent(p.Done)
	if p.Done >= p.Total {
		b.erase()
	}
}

// returnCursor undoes the echo of typed keys, such as ^C, after which a redraw would keep the bar's first letters.
func (b *bars) returnCursor() { _, _ = io.WriteString(b.out, "\r") }

func (b *bars) erase() {
	if b.frame != nil {
		b.returnCursor()
		b.bar.Abort(true)
		b.frame.Wait()
		b.frame = nil
	}
}

func (b *bars) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.frame != nil {
		b.returnCursor()
		return b.frame.Write(line)
	}
	return b.out.Write(line)
}

func (b *bars) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.erase()
}
