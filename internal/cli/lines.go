package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// A lineHandler writes a log record as a sentence and its values, for people rather than parsers.
type lineHandler struct {
	mu    *sync.Mutex // guards out, and is shared with derived handlers
	out   io.Writer
	level slog.Level
	stamp bool
	attrs []slog.Attr
}

func (h *lineHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h *lineHandler) Handle(_ context.Context, r slog.Record) error {
	var line []byte
	if h.stamp {
		line = r.Time.AppendFormat(line, time.TimeOnly+" ")
	}
	if r.Level >= slog.LevelWarn {
		line = append(line, "warning: "...)
	}
	line = append(line, r.Message...)
	r.AddAttrs(h.attrs...)
	for a := range r.Attrs {
		line = fmt.Appendf(line, "  %s", a)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	_, err := h.out.Write(append(line, '\n'))
	return err
}

func (h *lineHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	with := *h
	with.attrs = slices.Concat(h.attrs, attrs)
	return &with
}

func (h *lineHandler) WithGroup(string) slog.Handler { return h }
