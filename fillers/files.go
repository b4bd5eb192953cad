package fillers

import (
	"errors"
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/fillers/fill"
)

// FromFiles loads YAML and CSV files, or directories of them, onto the config, as [clusters.Config.Load] does. The files
// are read each time the filler is applied.
func FromFiles(paths ...string) Filler {
	paths = slices.Clone(paths)
	return fill.Func(func(c *clusters.Config) error {
		if len(paths) == 0 {
			return errors.New("no files given")
		}
		return c.Load(paths...)
	})
}
