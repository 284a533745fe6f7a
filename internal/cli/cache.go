package cli

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/pkg/sne"
)

func newCache() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cache",
		Short:   "List or prune the stages that the store keeps",
		Example: "  sneq cache ls\n  sneq cache prune --older-than 30d",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newCacheList(), newCachePrune())
	return cmd
}

// onStore makes cmd call use with the store's location. That returns a value for --json, and its text.
func onStore(cmd *cobra.Command, use func(string) (value any, entries []sne.CacheEntry, summary string, err error)) *cobra.Command {
	var location string
	addStoreFlag(cmd, &location)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.Args = named()
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		location, err := storeOrDefault(location)
		if err != nil {
			return err
		}
		value, entries, summary, err := use(location)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return writeJSON(cmd.OutOrStdout(), value)
		}
		return writeTable(cmd.OutOrStdout(), entryRows(entries), summary)
	}
	return cmd
}

func newCacheList() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ls",
		Short:   "List the store's entries, most recently used first",
		Example: "  sneq cache ls --store s3://maps/sneq",
	}
	return onStore(cmd, func(location string) (any, []sne.CacheEntry, string, error) {
		address, err := sne.StoreAddress(cmd.Context(), location)
		if err != nil {
			return nil, nil, "", err
		}
		entries, err := sne.ListCache(cmd.Context(), location)
		slices.Reverse(entries)
		var total int64
		for _, e := range entries {
			total += e.Bytes
		}
		summary := fmt.Sprintf("%d entries, %s, in %s", len(entries), bytesText(total), address)
		return append([]sne.CacheEntry{}, entries...), entries, summary, err
	})
}

func newCachePrune() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete entries by age or size",
		Long: `Delete the store's entries by age or size, least recently used first.

It is safe while jobs run: what they use is kept. --max-size 0 deletes all the rest.`,
		Example: "  sneq cache prune --older-than 30d\n  sneq cache prune --max-size 2GB --dry-run",
	}
	var (
		older age
		most  size
	)
	cmd.Flags().Var(&older, "older-than", "delete entries unused for this `AGE`, such as 12h or 30d")
	cmd.Flags().Var(&most, "max-size", "delete entries until the rest fit this `SIZE`, such as 500MB")
	dryRun := cmd.Flags().Bool("dry-run", false, "list what would go, and delete nothing")
	return onStore(cmd, func(location string) (any, []sne.CacheEntry, string, error) {
		if older.duration == nil && most.bytes == nil {
			return nil, nil, "", invalid.Errorf("say what to prune; give --older-than 30d, --max-size 2GB, or both")
		}
		policy := sne.PrunePolicy{OlderThan: older.duration, MaxBytes: most.bytes, DryRun: *dryRun}
		pruned, err := sne.PruneCache(cmd.Context(), location, policy)
		verb := "deleted"
		if *dryRun {
			verb = "would delete"
		}
		summary := fmt.Sprintf("%s %d entries, %s, leaving %s", verb, len(pruned.Entries), bytesText(pruned.Freed), bytesText(pruned.Kept))
		if pruned.InUse > 0 {
			summary += fmt.Sprintf("; kept %d that running jobs use", pruned.InUse)
		}
		if pruned.Note != "" {
			cmd.PrintErrln(pruned.Note)
		}
		return pruned, pruned.Entries, summary, err
	})
}

func entryRows(entries []sne.CacheEntry) (rows [][]string) {
	for _, e := range entries {
		if rows == nil {
			rows = [][]string{{"STAGE", "KEY", "SIZE", "LAST USE", "PERPLEXITY", "SOURCE"}}
		}
		use, serves := humanize.Time(e.LastUse), "-"
		if e.InUse {
			use = "in use"
		} else if !e.Complete {
			use += ", unfinished"
		}
		switch most := math.Floor(100*e.MaxPerplexity) / 100; {
		case e.Perplexity != nil:
			serves = strings.ReplaceAll(strings.Trim(fmt.Sprint(e.Perplexity), "[]"), " ", ",")
		case e.MinPerplexity < e.MaxPerplexity:
			serves = fmt.Sprint("up to ", most)
		case most > 0:
			serves = fmt.Sprint(most)
		}
		rows = append(rows, plain(e.Stage, path.Base(e.Name)[:16], bytesText(e.Bytes), use, serves, e.Source))
	}
	return rows
}
