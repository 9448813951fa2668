package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
)

// Script is a user's own tool: a line for the sandbox's shell, which gets the arguments as JSON on standard input.
type Script struct {
	// Description is how the model finds the tool.
	Description string `yaml:"description"`
	// Run is a line for the sandbox's shell, which gets the arguments as JSON on standard input.
	Run string `yaml:"run"`
	// Schema is the JSON Schema of the arguments.
	Schema map[string]any `yaml:"schema,omitempty"`
}

// InputSchema is Schema as JSON. With none, any object will do.
func (s Script) InputSchema() json.RawMessage {
	if len(s.Schema) == 0 {
		return json.RawMessage(`{"type":"object"}`)
	}
	data, _ := json.Marshal(s.Schema) // check refuses what does not marshal
	return data
}

func (s Script) check(name string) error {
	var schema jsonschema.Schema
	err := json.Unmarshal(s.InputSchema(), &schema)
	switch {
	case !isName(name, "._-"):
		err = errors.New("its name may have up to 64 letters, digits and . _ -")
	case strings.TrimSpace(s.Run) == "":
		err = errors.New("it has no command; give it under `run`")
	case strings.TrimSpace(s.Description) == "":
		err = errors.New("it has no `description`, which is how the model finds it")
	case err != nil:
		err = fmt.Errorf("its schema is no JSON Schema: %w", err)
	case schema.Type != "object" && (schema.Type != "" || schema.Properties == nil):
		err = errors.New("its schema has to describe an object: write `type: object`, and the arguments under `properties`")
	default:
		return nil
	}
	return fmt.Errorf("the tool %q: %w", name, err)
}

// isName reports whether a name is short, and has only letters, digits and the given marks.
func isName(name, marks string) bool {
	return name != "" && name == strings.TrimSpace(name) && utf8.RuneCountInString(name) <= 64 && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	})
}
