package model

import "strconv"

// maxMends bounds the requests that one attempt can turn into.
const maxMends = 6

var number = lazyRegexp(`\b\d{3,7}\b`)

// mend adapts to a refusal that names a fault which the client can put right,
// and reports whether to ask again. Without it, such a refusal would recur in
// every later request and end the task. It is how an unknown server, or a
// gateway in front of a known one, comes to work with no settings.
func (c *client) mend(t *thread, e *Error, limit int) bool {
	o := &c.options
	switch {
	case e.Kind == Overflow:
		if e.Limit > 0 {
			c.output = min(c.output, e.Limit/4)
		}
		return false
	case e.Kind != Invalid && !e.says("not supported"): // which llama.cpp sends as a 500
		return false

	case !o.CompletionTokens && e.says("unsupported") && e.says("max_completion_tokens"):
		o.CompletionTokens = true
	case e.says("max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens", "maximum tokens you requested"):
		most := statedCeiling(e.said, limit)
		if most == 0 {
			return false
		}
		c.ceiling = most
	case !o.PadReasoning && e.says("reasoning_content", "thinking mode") && e.says("missing", "must be passed back"):
		o.PadReasoning = true
	case !o.PadSignature && e.says("missing a thought_signature"):
		o.PadSignature = true
	case e.says("stream_options"):
		return c.omit("stream_options")
	case e.says("reasoning summaries", "reasoning.summary"):
		return c.omit("reasoning")
	case e.says("adaptive"):
		return c.omit("thinking")
	case !o.Reasons && e.says("not persisted"): // it reasons after all, so ask for what can be sent back
		o.Reasons, t.forget = true, t.transcript.Len()
	case t.transcript.HasImages() && e.says("image", "multimodal", "multi-modal", " vision", "'input text'"):
		t.blind = t.transcript.Len()
	case t.transcript.HasNative() && e.says("signature", "thinking", "reasoning", "encrypted", "is unsupported", "extra inputs"):
		t.forget = t.transcript.Len()
	default:
		return false
	}
	return true
}

// dropEffort stops asking for an effort, if that is what was refused.
func (c *client) dropEffort(e *Error, req Request) bool {
	refused := e.Kind == Invalid && nearest(c.efforts, req.Effort) != "" && e.says("effort", "thinking_level", "thinkinglevel", "thinking level", "output_config")
	if refused {
		c.efforts = nil
	}
	return refused
}

// omit leaves a field out from now on, unless that was tried or the user set it.
func (c *client) omit(field string) bool {
	_, set := c.options.Extra[field]
	if !set {
		c.options.Extra[field] = nil
	}
	return !set
}

// statedCeiling finds the largest output limit that a refusal allows, or 0.
func statedCeiling(said string, refused int) int {
	const least = 1000 // below it are statuses and lower bounds
	most := 0
	for _, digits := range number().FindAllString(said, -1) {
		if n, err := strconv.Atoi(digits); err == nil && n >= least && n < refused {
			most = max(most, n)
		}
	}
	return most
}
