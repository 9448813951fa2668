package belay

import "github.com/belay/belay/internal/ghapi"

// GitHub is a site, with the credentials for it.
type GitHub = ghapi.Client

// GitHub returns the one that the settings name. It sends nothing.
func (c *Local) GitHub() (GitHub, error) {
	site, err := c.engine.GitHub()
	return site, invalid(err)
}
