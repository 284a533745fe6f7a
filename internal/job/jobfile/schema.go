package jobfile

import (
	"strings"

	"github.com/spf13/pflag"
)

type object = map[string]any

// types has the JSON types of each type of flag. Any other takes text, which YAML may read as a number.
var types = map[string]any{"bool": "boolean", "int": "integer", "int64": "integer", "float64": "number"}

// Schema returns the form as a JSON Schema, for editors.
func (f Form) Schema() map[string]any {
	properties := object{versionKey: object{"const": Version, "description": "the version of the job file's format"}}
	add := func(key, flagType, description string) {
		one := object{"type": []string{"string", "number"}}
		if known, ok := types[strings.TrimSuffix(flagType, "Slice")]; ok {
			one["type"] = known
		}
		if f.takesList(key) {
			one = object{"anyOf": []object{one, {"type": "array", "items": one}}}
		}
		one["description"], properties[key] = description, one
	}
	for _, key := range f.Arguments {
		add(key, "string", "the command's "+strings.ToUpper(key))
	}
	for _, flag := range f.flags() {
		_, usage := pflag.UnquoteUsage(flag)
		add(flag.Name, flag.Value.Type(), usage)
	}
	return object{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "a job file for " + f.Command,
		"type": "object", "properties": properties, "additionalProperties": false,
	}
}
