package cli

import (
	"bytes"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sneq/sneq/internal/job"
)

func TestWithoutATerminalProgressIsAFewLinesWithTimeLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr bytes.Buffer
		d, err := displayFlags{format: "text"}.open(&stderr)
		if err != nil {
			t.Fatal(err)
		}
		// The step resumes part of the way through, which must not count towards its pace.
		for done := int64(88); done <= 100; done++ {
			d.progress(job.Progress{Stage: "descent", Step: "iterations", Done: done, Total: 100})
			time.Sleep(time.Second)
		}
		d.log.Warn("odd", "rows", 2)
		var got []byte
		for line := range bytes.Lines(stderr.Bytes()) {
			got = append(got, line[len(time.TimeOnly)+1:]...)
		}
		want := "descent: iterations  done=93  of=100  left=7s\ndescent: iterations  done=98  of=100  left=2s\nwarning: odd  rows=2\n"
		if string(got) != want {
			t.Errorf("got:\n%swant:\n%s", got, want)
		}
	})
}

func TestADurationInAJSONLogHasItsUnit(t *testing.T) {
	var stderr bytes.Buffer
	d, err := displayFlags{format: "json"}.open(&stderr)
	if err != nil {
		t.Fatal(err)
	}
	d.log.Info("draining", "timeout", 20*time.Second)
	if !bytes.Contains(stderr.Bytes(), []byte(`"timeout":"20s"`)) {
		t.Errorf("got %s", &stderr)
	}
}
