package check

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/clusters/finding"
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
		holds: "The path of each role's image names its Kubernetes version, as in `1.34`, `1-34`, `1_34` or `134`. A URL that has those digits only by chance, as in its host or a date, is a warning unless it names another version. " +
			"Roles that share a machine config with Bottlerocket's default image have one version.",
		fix: "Use an image built for that version, with the version in its name. Roles on different versions each need an `osImageURL` on their machine config.",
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
		minor, ok := minorOf(r.version)
		if !ok || err != nil {
			continue
		}
		// EKS Anywhere looks for the digits anywhere in the URL.
		accepted := strings.Contains(separators.Replace(image), separators.Replace(string(r.version)))
		if accepted && namesVersion(u, minor) {
			continue
		}
		if n := p.report(path, "the image %q does not name Kubernetes %s", imageName(u), r.version); accepted && !anyVersion.MatchString(imageName(u)) {
			n.severity = finding.Warning
		}
	}
	p.defaultImages()
}

var (
	separators = strings.NewReplacer(".", "", "-", "", "_", "")
	anyVersion = regexp.MustCompile(`(^|[^\d.])1[._-](1[89]|[23]\d)(\D|$)`)
)

// defaultImages reports the roles that get Bottlerocket's image for another version. EKS Anywhere
// gives a machine config the image of the first role that refers to it.
func (p *pass) defaultImages() {
	first := map[*machine]*role{}
	for _, r := range p.roles {
		_, known := minorOf(r.version)
		if image, _ := p.image(r); image != "" || !known || !r.runs(anywhere.Bottlerocket) || p.Datacenter == nil {
			continue
		}
		if other := first[r.machine]; other == nil {
			first[r.machine] = r
		} else if other.version != r.version {
			p.report(r.path+".machineGroupRef", "%s has Kubernetes %s, and shares %s with %s, whose default image is for %s", r, r.version, r.machine, other, other.version).
				fix = "Give each version a machine config of its own."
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
