package verify

// Validate returns the mistakes in options that a check would fail with before it does anything, such as the name of no check.
func Validate(opts ...Option) error {
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	return o.err
}
