package check

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
)

var imageRules = []rule{
	{
		id: "image-both", run: imageBoth, needs: hasDatacenter,
		holds: "`osImageURL` is on the datacenter or on machine configs, and not on both.",
		fix:   "Keep the datacenter's for one image everywhere, or remove it and give each machine config its own.",
	},
	{
		id: "image-missing", run: imageMissing, needs: hasDatacenter,
		holds: "Every machine config that is not Bottlerocket gets an `osImageURL`.",
		fix:   "Set `osImageURL` on the datacenter, or on every machine config.",
	},
	{
		id: "image-version", run: imageVersion,
		holds: "The path of each role's image names its Kubernetes version, as in `1.34`, `1-34`, `1_34` or `134`.",
		fix:   "Use an image built for that version, with the version in its name. Roles on different versions each need an `osImageURL` on their machine config.",
	},
}

func imageBoth(p *pass) {
	for _, m := range p.machines {
		if m.Spec.OSImageURL != "" && p.Datacenter.Spec.OSImageURL != "" {
			p.report(m.path+".osImageURL", "%s has an osImageURL, and so has the datacenter", m)
		}
	}
}

func imageMissing(p *pass) {
	if p.Datacenter.Spec.OSImageURL != "" {
		return
	}
	var lacking []*machine
	for _, m := range p.machines {
		if m.Spec.OSImageURL == "" && p.knownOS(m) && m.Spec.OSFamily != anywhere.Bottlerocket {
			lacking = append(lacking, m)
		}
	}
	if len(lacking) > 0 && len(lacking) == len(p.machines) {
		p.report(datacenterPath+".osImageURL", "no osImageURL is given, and %s has no default image", lacking[0].Spec.OSFamily)
		return
	}
	for _, m := range lacking {
		p.report(m.path+".osImageURL", "%s has no osImageURL, and %s has no default image", m, m.Spec.OSFamily)
	}
}

// image returns the URL of the image that a role's machines get, and where it is stated.
func (v *view) image(r *role) (url, path string) {
	if r.machine != nil && r.machine.Spec.OSImageURL != "" {
		return r.machine.Spec.OSImageURL, r.machine.path + ".osImageURL"
	}
	return v.datacenterSpec().OSImageURL, datacenterPath + ".osImageURL"
}

func imageVersion(p *pass) {
	for _, r := range p.roles {
		image, path := p.image(r)
		u, err := url.ParseRequestURI(image)
		if err != nil && image != "" && p.waives("url-syntax") {
			name, _, _ := strings.Cut(image[strings.LastIndex(image, "@")+1:], "?") // less any password or signature
			u, err = &url.URL{Path: name}, nil
		}
		if minor, ok := minorOf(r.version); ok && err == nil && !namesVersion(u, minor) {
			p.report(path, "the image %q does not name Kubernetes %s", imageName(u), r.version)
		}
	}
}

// imageName is the part of a URL that says which image it is. The host says so only where there is no path.
func imageName(u *url.URL) string {
	if strings.Trim(u.Path, "/") == "" && !address(u.Hostname()).IsValid() {
		return u.Hostname()
	}
	return u.Path
}

// namesVersion takes the version only as a number of its own, so that a date like 20251130 is not 1.30.
func namesVersion(u *url.URL, minor int) bool {
	version := regexp.MustCompile(`(^|\D)1[._-]*` + strconv.Itoa(minor) + `(\D|$)`)
	return version.MatchString(imageName(u) + "?" + u.RawQuery)
}
