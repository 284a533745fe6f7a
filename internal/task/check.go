package task

import (
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
)

// Check refuses a task that no coordinator would send. One that passes names only objects that
// its kind of task may read and write.
func (t Task) Check() error {
	if t.Work == nil {
		return errors.New("malformed task: it names 0 kinds of work, not one")
	}
	return check(t, t.Work, t.Block)
}

// Check refuses a call that no coordinator would make.
func (c Call) Check() error {
	if (c.Stream == "") != (c.Number == 0) || c.Steps && c.Stream == "" {
		return errors.New("malformed task: only a call on a trail has a number or steps, and it must have the number")
	}
	return check(c, &c.Forces, 0)
}

// Check refuses a round that no coordinator would ask for.
func (f Forces) Check() error { return check(f, &f, 0) }

func check(message, kind any, block int) error {
	if err := checkFields(reflect.ValueOf(message)); err != nil {
		return fmt.Errorf("malformed task: %w", err)
	}
	if !agrees(kind, block) {
		return fmt.Errorf("malformed task: the sizes in this %T do not agree with each other, or with block %d", kind, block)
	}
	return nil
}

func checkFields(parent reflect.Value) error {
	for field, value := range parent.Fields() {
		name := parent.Type().Name() + "." + field.Name
		var err error
		if value.Kind() == reflect.Interface {
			value = value.Elem()
		}
		switch value = reflect.Indirect(value); {
		case !value.IsValid(), value.Kind() == reflect.Bool:
		case rules[name] != nil:
			if err = checkValue(value, rules[name]); err != nil {
				err = fmt.Errorf("%s %w", name, err)
			}
		case value.Kind() == reflect.Struct && value.Type() != reflect.TypeFor[Table]():
			err = checkFields(value)
		default:
			err = fmt.Errorf("%s has no rule in internal/task/rules.go", name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkValue applies a rule to a value, to each element of a list, or to the prefix of a table.
func checkValue(value reflect.Value, r rule) error {
	if value.Kind() == reflect.Slice || value.Kind() == reflect.Array {
		for _, element := range value.Seq2() {
			if err := checkValue(element, r); err != nil {
				return err
			}
		}
		return nil
	}
	t, isTable := reflect.TypeAssert[Table](value)
	if !isTable {
		return r(value)
	}
	// A stage's block size follows from its rows. So one real shard bounds the rows that a task can claim.
	stage, _, _ := strings.Cut(t.Prefix, "/")
	free := slices.Contains([]string{"ingest", "model", "scratch"}, stage)
	if t.Rows < 1 || t.Rows > maxRows || t.BlockRows < 1 || t.BlockRows > maxRows || !free && t.BlockRows != BlockRows(t.Rows) {
		return fmt.Errorf("cannot have %d rows in blocks of %d", t.Rows, t.BlockRows)
	}
	return r(reflect.ValueOf(t.Prefix))
}

// A rule says what is wrong with a number or a string, if anything.
type rule func(reflect.Value) error

func within(low, high float64) rule {
	return func(value reflect.Value) error {
		if x := value.Convert(reflect.TypeFor[float64]()).Float(); !(x >= low && x <= high) {
			return fmt.Errorf("is %v, outside %.10g to %.10g", value, low, high)
		}
		return nil
	}
}

// plain leaves out whatever could lead a name elsewhere: dots, empty parts, and all but a few characters.
var plain = regexp.MustCompile(`^([a-z0-9-]{1,100}/){0,3}([a-z0-9-]{1,100}(\.arrow)?)?$`)

// among takes words, or patterns of object names in which * stays within one part.
func among(patterns ...string) rule {
	return func(value reflect.Value) error {
		for _, pattern := range patterns {
			if matched, _ := path.Match(pattern, value.String()); matched && plain.MatchString(value.String()) {
				return nil
			}
		}
		return fmt.Errorf("is %.200q, not one of %q", value, patterns)
	}
}

// Disagreement is the error for a sound object that is not what a task takes it for. Unlike
// damage, it is not cured by making the object again.
func Disagreement(object, what string, found, wanted int) error {
	return fmt.Errorf("store object %s does not agree with the task: it has %d %s, where the task allows %d", object, found, what, wanted)
}

// Holds returns a Disagreement unless a block has so many rows.
func (t Table) Holds(block, rows int) error {
	if rows != t.Len(block) {
		return Disagreement(t.Object(block), "rows", rows, t.Len(block))
	}
	return nil
}

// Get reads a block's shard, and checks that it has the block's rows.
func (t Table) Get(ctx context.Context, from store.Store, block int, s shard.Shard) error {
	if err := shard.Get(ctx, from, t.Object(block), s); err != nil {
		return err
	}
	return t.Holds(block, shard.Len(s))
}
