package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Search is the part of the settings that says who searches the web.
type Search struct {
	// Provider is `searxng`, `brave`, `tavily` or `model`. By default it is the first that can be used.
	Provider string `yaml:"provider,omitempty"`
	// URL is where SearXNG is, or stands in for Brave's or Tavily's own address.
	URL string `yaml:"url,omitempty"`
}

// The variables that hold the keys of search services.
const (
	BraveKey  = "BRAVE_API_KEY"
	TavilyKey = "TAVILY_API_KEY"
)

// check says what is wrong with the settings, or returns nil.
func (s Search) check() error {
	if !slices.Contains([]string{"", "searxng", "brave", "tavily", "model"}, strings.ToLower(s.Provider)) {
		return fmt.Errorf("search.provider is %q, and has to be searxng, brave, tavily or model", s.Provider)
	}
	return CheckURL("search.url", s.URL)
}

// CheckURL refuses the address of a service that is neither empty nor one of HTTP.
func CheckURL(what, address string) error {
	if u, err := url.Parse(address); address != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return errors.New(what + " has to begin with http:// or https:// and a host")
	}
	return nil
}
