package belay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/task"
)

// Provider is a source of models.
type Provider struct {
	model.Offer
	// Key says where its key is, if it has one. The environment's outranks a stored one.
	Key string `json:"key,omitempty" enum:"environment,stored"`
}

// Providers lists the built-in providers, and then the user's. It uses no network.
func (c *Local) Providers() (list []Provider) {
	for _, offer := range c.engine.Models.Providers() {
		list = append(list, Provider{offer, c.keyPlace(offer.KeyVariable)})
	}
	return list
}

func (c *Local) keyPlace(variable string) string {
	if variable != "" && (sandbox.Spec{Environ: c.engine.Environ}).Getenv(variable) != "" {
		return "environment"
	} else if c.engine.Keys.Has(variable) {
		return "stored"
	}
	return ""
}

func (c *Local) provider(name string) (p Provider, known bool) {
	list := c.Providers()
	if i := slices.IndexFunc(list, func(p Provider) bool { return p.Name == name }); i >= 0 {
		return list[i], true
	}
	return p, false
}

// Connection is the way to a provider. What is left empty stays as it is.
type Connection struct {
	Key string `json:"key,omitempty"`
	URL string `json:"url,omitempty"`
	API string `json:"api,omitempty" enum:"chat,responses,anthropic,gemini"`
}

// SetProvider connects a built-in provider, or adds one. The key is kept as secrets
// are, and the rest in the user's settings. Clients that are open already do not know of it.
func (c *Local) SetProvider(ctx context.Context, name string, to Connection) error {
	p, known := c.provider(name)
	to.URL = strings.TrimSpace(to.URL)
	key, err := cleanKey(to.Key)
	switch err = errors.Join(err, config.CheckURL("a provider's URL", to.URL)); {
	case err != nil:
	case !known && (name == "" || len(name) > 40 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != ""):
		err = errors.New("a provider's name may have up to 40 small letters, digits and -")
	case p.URL == "" && to.URL == "" && !p.Cloud:
		err = fmt.Errorf("the provider %s needs a URL", name)
	case key != "" && p.Key == "environment":
		err = fmt.Errorf("%s is set where Belay was started, and outranks a stored key; change or unset it there", p.KeyVariable)
	}
	if err != nil {
		return invalid(err)
	}
	var changes []setting
	if key != "" && p.KeyVariable == "" {
		p.KeyVariable = "BELAY_KEY_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		changes = append(changes, setting{p.KeyVariable, []string{"providers", name, "key_env"}})
	}
	for _, field := range [][2]string{{"base_url", to.URL}, {"api", to.API}} {
		if field[1] != "" {
			changes = append(changes, setting{field[1], []string{"providers", name, field[0]}})
		}
	}
	if err := c.change(ctx, changes); err != nil || key == "" {
		return err
	}
	return c.engine.Keys.Set(p.KeyVariable, key)
}

// cleanKey takes a key as it was pasted.
func cleanKey(key string) (string, error) {
	if key = strings.TrimSpace(key); len(key) > secret.MaxSize || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return "", errors.New("that is no key, which is one word of plain letters, digits and signs; copy it again")
	}
	return key, nil
}

// RemoveProvider deletes a provider's stored key, and what the user's settings say of it.
func (c *Local) RemoveProvider(ctx context.Context, name string) error {
	p, known := c.provider(name)
	if !known {
		return invalid(fmt.Errorf("there is no provider %q", name))
	}
	return errors.Join(c.change(ctx, []setting{{"", []string{"providers", name}}}), c.engine.Keys.Set(p.KeyVariable, ""))
}

// DefaultModel returns the model that a task gets which names none.
func (c *Local) DefaultModel(ctx context.Context) (string, error) {
	if ref := c.engine.Settings.Model; ref != "" {
		return ref, nil
	}
	return c.engine.Models.Default(ctx)
}

// TryModel asks a model, or else the default one, for one word. That shows whether its key and its URL are right.
func (c *Local) TryModel(ctx context.Context, ref string) Finding {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var err error
	if ref == "" {
		ref, err = c.DefaultModel(ctx)
	}
	settings := c.engine.Settings.Models
	settings.Retry.Attempts = 1 // a person is waiting
	models := c.engine.NewModels(settings)
	defer models.Close()
	if ref == task.Auto {
		ref, _, err = models.Tiers(ctx)
	}
	var (
		m    model.Model
		info model.Info
	)
	if err == nil {
		m, info, err = models.Open(ref)
	}
	if err == nil {
		_, err = c.engine.Metered("", m, info).Reply(ctx, model.Request{System: "Be brief.", Messages: []task.Message{{Role: task.RoleUser, Text: "Say OK."}}, Epoch: -1}, nil)
	}
	return Finding{ref, err == nil, c.engine.Redactor()(cmp.Or(err, errors.New("it answers")).Error())}
}

// Models lists the models that can be used now.
func (c *Local) Models(ctx context.Context) ([]ModelInfo, error) {
	models, err := c.engine.Models.List(ctx)
	if err == nil && len(models) == 0 {
		_, err = c.engine.Models.Default(ctx) // which lists the ways to get one
	}
	return models, err
}
