package model

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"github.com/belay/belay/internal/task"
)

const (
	assumedWindow = 128_000
	// usualOutput is room for a long file and the reasoning before it. A higher
	// limit takes from the window, and some providers hold credit against it.
	usualOutput = 32_000
)

// catalogue takes milliseconds to parse, so only the providers in it load it.
var catalogue = sync.OnceValue(func() map[string][]catwalk.Model {
	models := map[string][]catwalk.Model{}
	for _, p := range embedded.GetAll() {
		models[string(p.ID)] = p.Models
	}
	return models
})

func (p *provider) catalogued() []catwalk.Model {
	if p.catalogue == "" {
		return nil
	}
	return catalogue()[p.catalogue]
}

// lookup finds a model by its name, or by the name with another date or region.
func (p *provider) lookup(name string) (catwalk.Model, bool) {
	models := p.catalogued()
	i := slices.IndexFunc(models, func(m catwalk.Model) bool { return m.ID == name })
	if i < 0 {
		i = slices.IndexFunc(models, func(m catwalk.Model) bool { return family(m.ID) == family(name) })
	}
	if i < 0 {
		return catwalk.Model{}, false
	}
	return models[i], true
}

var edition = lazyRegexp(`^(?:[a-z-]+\.)?anthropic\.|(?:[-@]20\d\d-?\d\d-?\d\d)?(?:-v\d(?::\d)?)?$`)

func family(name string) string { return edition().ReplaceAllString(name, "") }

// profile is all that is known of a model.
type profile struct {
	Info
	// ceiling is the model's own limit on a reply, or 0 if it is unknown.
	ceiling int
	reasons bool
	// efforts lists the levels that it takes.
	efforts []string
}

// profile joins the settings, the window that a server reported (or 0) and the catalogue.
func (r *Registry) profile(p *provider, name string, served int) profile {
	m, known := p.lookup(name)
	f := profile{Info: Info{Ref: p.name + "/" + name, Images: !known || m.SupportsImages, Local: p.local}}
	set := r.settings.Overrides[f.Ref]

	window := cmp.Or(max(set.ContextWindow, 0), served, int(m.ContextWindow))
	f.ContextWindow, f.Assumed = cmp.Or(window, p.window, assumedWindow), window == 0
	f.ceiling = cmp.Or(max(set.MaxOutput, 0), int(m.DefaultMaxTokens))
	f.MaxOutput = cmp.Or(max(set.MaxOutput, 0), min(cmp.Or(f.ceiling, usualOutput), usualOutput, f.ContextWindow/4))
	if set.Images != nil {
		f.Images = *set.Images
	}
	switch {
	case set.Price != nil:
		f.Price = new(Price(*set.Price))
	case known:
		f.Price = priceOf(m)
	case p.local:
		f.Price = &Price{}
	}
	// The Claude models that think adaptively are those with the level "max".
	f.reasons = m.CanReason && (!strings.Contains(name, "claude") || slices.Contains(m.ReasoningLevels, "max"))
	if f.efforts = m.ReasoningLevels; !known {
		f.efforts = []string{"low", "medium", "high"} // a refusal is mended
	}
	return f
}

// nearest returns the model's level that comes closest to an effort, or "" if it has none.
func nearest(levels []string, effort task.Effort) (level string) {
	ladder := []string{"minimal", "low", "medium", "high", "xhigh", "max"}
	wanted := slices.Index(ladder, string(effort))
	for i, step := range ladder {
		if wanted >= 0 && slices.Contains(levels, step) {
			if level = step; i >= wanted {
				break
			}
		}
	}
	return level
}

// priceOf reads the catalogue's two cache rates by their size, as its entries
// differ on which is which: a read costs less than input, and a write more.
func priceOf(m catwalk.Model) *Price {
	p := &Price{Input: m.CostPer1MIn, Output: m.CostPer1MOut}
	for _, rate := range []float64{m.CostPer1MInCached, m.CostPer1MOutCached} {
		if rate > 0 && rate < cmp.Or(p.CachedInput, p.Input) {
			p.CachedInput = rate
		}
	}
	if m.CostPer1MInCached > p.Input {
		p.CacheWrite = m.CostPer1MInCached
	}
	return p
}
