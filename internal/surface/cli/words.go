package cli

import "github.com/belay/belay/internal/surface/words"

// Short names, since most lines that are printed use one.
var (
	defuse         = words.Defuse
	name           = words.Name
	brief          = words.Brief
	count          = words.Count
	lastLines      = words.LastLines
	changeLines    = words.ChangeLines
	pathLines      = words.PathLines
	needingConsent = words.NeedingConsent
	spending       = words.Spending
	tokens         = words.Tokens
	dollars        = words.Dollars
	confinement    = words.Confinement
	subject        = words.Subject
	verifier       = words.Verifier
	outcome        = words.Outcome
)
