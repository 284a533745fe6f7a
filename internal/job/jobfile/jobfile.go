// Package jobfile reads a command's flags and arguments from YAML. The keys are those of the
// command's flag set, so a new flag needs no entry here.
package jobfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/sneq/sneq/internal/invalid"
)

const (
	// Version is the format's. It is raised when a key changes its meaning.
	Version = 1
	// Flag names the flag that takes a job file.
	Flag = "config"

	versionKey = "version"
	maxBytes   = 1 << 20
)

// An error shows no more of a job file than it must, as a token may be anywhere in a broken one.
var (
	aliasName = regexp.MustCompile(`anchor '.*'`)
	afterWord = regexp.MustCompile(`(?s)[:=@].*|(token)\s.*`)
)

// firstWord cuts a key where a value may have run into it.
func firstWord(text string) string { return afterWord.ReplaceAllString(text, "$1...") }

// A Form is what one command's job file may hold.
type Form struct {
	// Command is the command's name, for messages.
	Command string
	Flags   *pflag.FlagSet
	// Arguments are the keys of the positional arguments, in order. The last may be a list.
	Arguments []string
}

// A Setting is one key of a job file. Its values are text, as on a command line.
type Setting struct {
	Key    string
	Values []string
	// Where is the file and the line.
	Where string
}

// flags returns those that are keys.
func (f Form) flags() (flags []*pflag.Flag) {
	f.Flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != Flag && flag.Name != "help" {
			flags = append(flags, flag)
		}
	})
	return flags
}

func (f Form) keys() []string {
	keys := append([]string{versionKey}, f.Arguments...)
	for _, flag := range f.flags() {
		keys = append(keys, flag.Name)
	}
	return keys
}

func (f Form) takesList(key string) bool {
	if flag := f.Flags.Lookup(key); flag != nil {
		_, list := flag.Value.(pflag.SliceValue)
		return list
	}
	return len(f.Arguments) > 0 && key == f.Arguments[len(f.Arguments)-1]
}

// Read returns a file's settings, in its order.
func (f Form) Read(path string) (settings []Setting, err error) {
	pairs, err := readPairs(path)
	if err != nil {
		return nil, err
	}
	if len(pairs) == 0 {
		return nil, invalid.Errorf("%s has no settings; write it again, or leave --%s out", path, Flag)
	}
	where := func(n *yaml.Node) string { return fmt.Sprintf("%s line %d", path, n.Line) }
	// The version comes first, since another version's keys would only be called misspelt.
	for pair := range slices.Chunk(pairs, 2) {
		if pair[0].Value == versionKey && pair[1].Value != strconv.Itoa(Version) {
			return nil, invalid.Errorf("%s: the version is %q, and this sneq reads version %d; correct it, or use a newer sneq",
				where(pair[0]), firstWord(pair[1].Value), Version)
		}
	}
	keys, lines := f.keys(), map[string]int{}
	for pair := range slices.Chunk(pairs, 2) {
		s := Setting{Key: pair[0].Value, Where: where(pair[0])}
		if !slices.Contains(keys, s.Key) {
			return nil, invalid.Errorf("%s: %q is not a key of %s; the nearest is %q",
				s.Where, firstWord(s.Key), f.Command, nearest(s.Key, keys))
		}
		if line, repeated := lines[s.Key]; repeated {
			return nil, invalid.Errorf("%s: %s is also on line %d; keep one", s.Where, s.Key, line)
		}
		lines[s.Key] = pair[0].Line
		if s.Values, err = f.values(s.Key, pair[1]); err != nil {
			return nil, invalid.Errorf("%s: %s %w", s.Where, s.Key, err)
		}
		settings = append(settings, s)
	}
	return settings, nil
}

// readPairs returns the keys and values of the file's one mapping, by turns.
func readPairs(path string) ([]*yaml.Node, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, invalid.Errorf("cannot read the job file: %w; check the path", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, invalid.Errorf("cannot read the job file: %w; check the path", err)
	}
	if len(text) > maxBytes {
		return nil, invalid.Errorf("%s is over 1 MiB, which is too large for a job file; "+
			"give --%s the YAML, and name the table under input",
			path, Flag)
	}
	var pairs []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return pairs, nil
		} else if err != nil {
			return nil, invalid.Errorf("%s is not sound YAML (%s); save it as UTF-8, use plain spaces (no tabs or no-break spaces), "+
				"and quote a value that starts with a sign such as { or *",
				path, aliasName.ReplaceAllString(strings.TrimPrefix(err.Error(), "yaml: "), "anchor"))
		}
		switch root := document.Content[0]; {
		case root.Tag == "!!null":
		case root.Kind != yaml.MappingNode:
			return nil, invalid.Errorf("%s line %d: this is not a key and its value; write lines such as \"perplexity: 30\"",
				path, root.Line)
		case pairs != nil:
			return nil, invalid.Errorf("%s line %d: a second document begins; give each job a file of its own", path, root.Line)
		default:
			pairs = root.Content
		}
	}
}

// values keeps each value as it was written, so that a column called 007 or no stays that.
func (f Form) values(key string, node *yaml.Node) (values []string, err error) {
	items := []*yaml.Node{unalias(node)}
	if items[0].Kind == yaml.SequenceNode {
		items = items[0].Content
		if !f.takesList(key) {
			return nil, errors.New("takes one value, not a list")
		}
	}
	for _, item := range items {
		var truth bool
		switch item, flag := unalias(item), f.Flags.Lookup(key); {
		case item.Kind != yaml.ScalarNode:
			return nil, errors.New("cannot have keys or lists within it; give a plain value, in quotes if it starts with {")
		case item.Tag == "!!null":
			return nil, errors.New("has no value; give one, or remove the line")
		case flag != nil && flag.Value.Type() == "bool" && item.Decode(&truth) == nil:
			values = append(values, strconv.FormatBool(truth))
		default:
			values = append(values, item.Value)
		}
	}
	return values, nil
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
