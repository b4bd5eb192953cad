package engine

func (t checkedTest) ReplayCommand(replay string) string {
	if t.Options.Rerun == nil {
		return ""
	}
	return t.Options.Rerun(replay)
}
