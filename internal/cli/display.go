package cli

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
)

// logEvery is the time between progress lines when there is no terminal to draw bars on.
const logEvery = 5 * time.Second

type displayFlags struct {
	quiet  bool
	format string
}

func (f *displayFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print only warnings and errors")
	cmd.Flags().StringVar(&f.format, "log-format", "text", "the form of log lines: text, json")
}

// A display shows logs and progress on standard error.
type display struct {
	log      *slog.Logger
	progress func(job.Progress)
	close    func()
}

func (f displayFlags) open(stderr io.Writer) (display, error) {
	level := slog.LevelInfo
	if f.quiet {
		level = slog.LevelWarn
	}
	d := display{close: func() {}}
	file, _ := stderr.(*os.File)
	terminal := file != nil && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	switch {
	case f.format == "json":
		d.log = slog.New(slog.NewJSONHandler(stderr, &slog.HandlerOptions{Level: level, ReplaceAttr: spellDuration}))
	case f.format != "text":
		return d, invalid.Errorf("--log-format %q is not known; choose from text, json", f.format)
	case terminal && !f.quiet:
		b := &bars{out: stderr}
		return display{slog.New(&lineHandler{mu: new(sync.Mutex), out: b, level: level}), b.update, b.close}, nil
	default:
		d.log = slog.New(&lineHandler{mu: new(sync.Mutex), out: stderr, level: level, stamp: !terminal})
	}
	d.progress = progressLines(d.log)
	return d, nil
}

// spellDuration gives a duration its unit, where JSON would have bare nanoseconds.
func spellDuration(_ []string, a slog.Attr) slog.Attr {
	if a.Value.Kind() == slog.KindDuration {
		return slog.String(a.Key, a.Value.String())
	}
	return a
}

// writeError writes a command's last line. It looks for the format in args too, as they may not have parsed.
func writeError(stderr io.Writer, cmd *cobra.Command, args []string, err error, code int) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	format := flags.String("log-format", os.Getenv("SNEQ_LOG_FORMAT"), "")
	_ = flags.Parse(args)
	if settled, _ := cmd.Flags().GetString("log-format"); settled == "json" || *format == "json" {
		slog.New(slog.NewJSONHandler(stderr, nil)).Error(err.Error(), "exit", code)
		return
	}
	_, _ = fmt.Fprintln(stderr, "sneq:", err)
}

// A stepTimer estimates the time left in the current step.
type stepTimer struct {
	first job.Progress
	began time.Time
}

// observe reports whether p begins a new step.
func (e *stepTimer) observe(p job.Progress) bool {
	if p.Stage == e.first.Stage && p.Step == e.first.Step && p.Total == e.first.Total && p.Done > e.first.Done {
		return false
	}
	e.first, e.began = p, time.Now()
	return true
}

// left must follow an observe that returned false.
func (e *stepTimer) left(p job.Progress) time.Duration {
	return time.Duration(float64(time.Since(e.began)) * float64(p.Total-p.Done) / float64(p.Done-e.first.Done)).Round(time.Second)
}

func progressLines(log *slog.Logger) func(job.Progress) {
	var step stepTimer
	logged := time.Now()
	return func(p job.Progress) {
		if !step.observe(p) && time.Since(logged) >= logEvery && p.Done < p.Total {
			logged = time.Now()
			log.Info(p.Stage+": "+p.Step, "done", p.Done, "of", p.Total, "left", step.left(p).String())
		}
	}
}
