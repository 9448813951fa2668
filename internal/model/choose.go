package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/near"
)

// Default picks a model by the keys that are set, and else by the local servers that answer.
func (r *Registry) Default(ctx context.Context) (ref string, err error) {
	if err := r.badServer(); err != nil {
		return "", err
	}
	var unasked []*provider
	for _, p := range r.usable() {
		switch {
		case p.name == compatible:
			// The user chose this server, so its failure must not send their code to another.
			if offers := r.offers(ctx, p); len(offers) > 0 {
				return offers[0].Ref, nil
			}
			return "", &Error{
				Kind: Invalid, Cause: "the server at " + p.address() + " lists no model",
				Cure: "check that it is running, or name one with --model " + compatible + "/NAME",
			}
		case p.standard != "" && r.check(p.name+"/"+p.standard) == nil:
			return p.name + "/" + p.standard, nil
		}
		unasked = append(unasked, p)
	}
	if offers := r.allOffers(ctx, unasked); len(offers) > 0 {
		return offers[0].Ref, nil
	}
	return "", cmp.Or(ctx.Err(), noModel())
}

// badServer is the fault in the address of a server that the user has chosen, if there is one.
func (r *Registry) badServer() (err error) {
	for _, p := range r.providers() {
		if p.name == compatible && p.baseURL != "" {
			_, err = p.base()
		}
	}
	return err
}

// meant guesses the PROVIDER/NAME of a model whose provider was left out or mistyped, or returns "".
func (r *Registry) meant(ref string, providers []string) string {
	if provider, name, ok := strings.Cut(ref, "/"); ok && name != "" {
		if nearest, _ := near.Word(provider, providers); near.Slip(provider, nearest) {
			return nearest + "/" + name
		}
	} else if ok || ref == "" || slices.Contains(providers, ref) {
		return ""
	}
	for _, p := range slices.Concat(r.usable(), r.providers()) {
		if _, listed := p.lookup(ref); listed || p.name == compatible && p.baseURL != "" {
			return p.name + "/" + ref
		}
	}
	return ""
}

func noModel() error {
	var keys, servers []string
	for _, p := range presets {
		if p.local {
			servers = append(servers, p.name)
		} else if !p.keyless {
			keys = append(keys, p.keyEnv[0])
		}
	}
	return &Error{Kind: Auth, Cause: "no model was found", Cure: fmt.Sprintf(`to get one, do any of these:
  - set a provider's key: %s
  - start a local server: %s
  - set BELAY_BASE_URL (and BELAY_API_KEY) for any server that speaks Chat Completions
  - name one with --model bedrock/NAME or --model vertex/NAME to use your cloud account`,
		strings.Join(keys, ", "), strings.Join(servers, ", "))}
}

// Tiers returns the two models that "auto" routes between. They are the same
// where the provider has no such pair.
func (r *Registry) Tiers(ctx context.Context) (standard, flagship string, err error) {
	set := r.settings.Auto
	ref := cmp.Or(set.Standard, set.Flagship)
	if ref == "" {
		if ref, err = r.Default(ctx); err != nil {
			return "", "", err
		}
	}
	p, name, err := r.resolve(ref)
	if err != nil {
		return "", "", err
	}
	return cmp.Or(set.Standard, p.name+"/"+cmp.Or(p.standard, name)), cmp.Or(set.Flagship, p.name+"/"+cmp.Or(p.flagship, name)), nil
}

// List returns the models that can be used now. A server that does not answer has none.
func (r *Registry) List(ctx context.Context) ([]Info, error) {
	return r.allOffers(ctx, r.usable()), ctx.Err()
}

// Describe is like the Info of [Registry.Open], but asks a local server for
// the window that it really gives the model. For any other it uses no network.
func (r *Registry) Describe(ctx context.Context, ref string) (Info, error) {
	p, name, err := r.resolve(ref)
	if err != nil {
		return Info{}, err
	}
	window := 0
	if p.local && r.settings.Overrides[ref].ContextWindow == 0 {
		window = r.server(p).window(ctx, name)
	}
	return r.profile(p, name, window).Info, ctx.Err()
}

func (r *Registry) usable() []*provider {
	return slices.DeleteFunc(r.providers(), func(p *provider) bool {
		_, err := p.base()
		_, set := r.settings.Providers[p.name]
		return err != nil || p.optIn != "" && p.env(p.optIn) == "" && !set
	})
}

func (r *Registry) allOffers(ctx context.Context, providers []*provider) []Info {
	offers := make([][]Info, len(providers))
	var wg sync.WaitGroup
	for i, p := range providers {
		wg.Go(func() { offers[i] = r.offers(ctx, p) })
	}
	wg.Wait()
	return slices.Concat(offers...)
}

// offers lists a provider's models, with the best default first.
func (r *Registry) offers(ctx context.Context, p *provider) []Info {
	var served []servedModel
	if p.standard == "" && (p.api == "chat" || p.api == "responses") {
		served = r.server(p).models(ctx)
	}
	if p.local && len(served) == 0 {
		return nil
	}
	var infos []Info
	seen := map[string]bool{"": true}
	add := func(name string) {
		if !seen[name] && r.check(p.name+"/"+name) == nil {
			seen[name] = true
			infos = append(infos, r.profile(p, name, windowOf(served, name)).Info)
		}
	}
	add(p.standard)
	add(p.flagship)
	for _, ref := range slices.Sorted(maps.Keys(r.settings.Overrides)) {
		if name, ok := strings.CutPrefix(ref, p.name+"/"); ok {
			add(name)
		}
	}
	for _, m := range served {
		add(m.name)
	}
	for _, m := range p.catalogued() {
		add(m.ID)
	}
	return infos
}
