package clusters

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/clusters/internal/yamldoc"
	"github.com/seatrial/seatrial/internal/manifest"
)

// Blanks returns the paths of the fields, at or below path, that a file spells out with a value which
// their Go type cannot tell from none, such as hostNetwork: false or livenessProbe: null. A field that
// has been set since is left out. The paths are those of [Config.Position].
func (c *Config) Blanks(path string) (blanks []string) {
	keys := yamldoc.Split(path)
	at := slices.IndexFunc(shelves, func(s *shelf) bool { return len(keys) > 0 && s.field == keys[0] })
	if at < 0 {
		return nil
	}
	objects, _ := c.track(shelves[at]) // what cannot be encoded has no blanks
	for _, object := range objects {
		blanks = append(blanks, object.Blanks(shelves[at].path(manifest.Field(object.Current, "metadata", "name").Value))...)
	}
	return slices.DeleteFunc(blanks, func(blank string) bool {
		return blank != path && !strings.HasPrefix(blank, path+".") && !strings.HasPrefix(blank, path+"[")
	})
}
