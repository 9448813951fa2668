package main

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheReferenceIsUpToDate(t *testing.T) {
	t.Chdir("../..")
	pages, err := reference()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range pages {
		got, _ := os.ReadFile(filepath.Join(referenceDir, name)) // an absent page differs too
		if diff := cmp.Diff(string(got), want); diff != "" {
			t.Errorf("%s/%s is stale; run `make docs`:\n%.3000s", referenceDir, name, diff)
		}
	}
}

func TestASettingNeedsAComment(t *testing.T) {
	type Bare struct {
		Colour string `yaml:"colour"`
	}
	var k keys
	if k.rows(reflect.ValueOf(Bare{}), "", ""); k.err == nil || !strings.Contains(k.err.Error(), "Bare.Colour") {
		t.Errorf("got %v", k.err)
	}
}
