"""Gets words out of a model. `turns` joins the parts: `briefing` and `prompts` ask, `writer` samples, and
`drafts` and `quality` check. `chores` are the calls between turns."""
