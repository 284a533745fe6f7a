package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestARunKeepsToTheSizeThatItsRefusalNames(t *testing.T) {
	build, _ := debug.ReadBuildInfo()
	if slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector's own memory is not the program's")
	}
	dir, r := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	table := []byte("a,b,c\n")
	for range 2500 {
		table = fmt.Appendf(table, "%f,%f,%f\n", r.NormFloat64(), r.NormFloat64(), r.NormFloat64())
	}
	if err := os.WriteFile(filepath.Join(dir, "x.csv"), table, 0o600); err != nil {
		t.Fatal(err)
	}
	embed := func(memory string) *exec.Cmd {
		args := "embed x.csv -o map.csv --store store --threads 2 --iterations 2 --perplexity 500 --memory " + memory
		cmd := exec.CommandContext(t.Context(), "sneq", strings.Fields(args)...)
		cmd.Dir = dir
		return cmd
	}
	refused := embed("100MB")
	message, _ := refused.CombinedOutput()
	named := regexp.MustCompile(`give --memory (\d+)MB`).FindSubmatch(message)
	if refused.ProcessState.ExitCode() != 3 || named == nil {
		t.Fatalf("exit %d: %s", refused.ProcessState.ExitCode(), message)
	}
	size, _ := strconv.Atoi(string(named[1]))
	// An estimate of twice the truth would refuse jobs that fit.
	if peak := peakMB(t, embed(fmt.Sprint(size, "MB"))); peak > size || peak < size/2 {
		t.Errorf("with --memory %dMB the peak is %d MB", size, peak)
	}
}

// peakMB runs a command, and watches its high-water mark. The one in its rusage would start at this process's own.
func peakMB(t *testing.T, cmd *exec.Cmd) (peak int) {
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	mark := regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		found := mark.FindSubmatch(status)
		if found == nil { // it has ended
			break
		}
		kB, _ := strconv.Atoi(string(found[1]))
		peak = kB * 1024 / 1e6
		time.Sleep(5 * time.Millisecond)
	}
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	return peak
}
