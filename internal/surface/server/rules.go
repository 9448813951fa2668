package server

import (
	"context"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/surface/account"
)

// The documents that administrators replace as a whole.
const groupsDocument, policyDocument = "groups", "policy"

// rules are those documents, as one reading has found them.
type rules struct {
	reading int64
	groups  account.Groups
	policy  config.Ceiling
}

func (t *team) groups() account.Groups { return t.rules.Load().groups }

func (t *team) policy() config.Ceiling { return t.rules.Load().policy }

// readRules never lets a reading replace one that began after it.
func (t *team) readRules(ctx context.Context) error {
	r := &rules{reading: t.reads.Add(1)}
	if err := t.Load(ctx, map[string]any{groupsDocument: &r.groups, policyDocument: &r.policy}); err != nil {
		return err
	}
	for {
		if old := t.rules.Load(); old != nil && old.reading > r.reading || t.rules.CompareAndSwap(old, r) {
			return nil
		}
	}
}

func (t *team) replace(ctx context.Context, document string, value any) error {
	ctx = context.WithoutCancel(ctx)
	if err := t.Save(ctx, document, value); err != nil {
		return err
	}
	note(ctx, "", value)
	return t.readRules(ctx)
}
