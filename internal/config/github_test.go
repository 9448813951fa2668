package config

import "testing"

func TestNoProjectChoosesWhereATokenGoes(t *testing.T) {
	p := Project{settings: Settings{GitHub: Hub{URL: "https://elsewhere.example", Repositories: List{"a/*"}}}}
	for _, trusted := range []bool{false, true} {
		if got := (Settings{}).With(p, trusted, Limits{}, func(string) string { return "" }).GitHub; got.URL != "" || got.Serves("a/b") {
			t.Errorf("trusted %t: got %+v", trusted, got)
		}
	}
}
