package check

// packageImage is what the controller and the cron job of curated packages have in common.
type packageImage struct {
	Repository string `json:"repository"`
	Tag        string `json:"tag"`
	Digest     string `json:"digest"`
}

type packageResources struct {
	CPU    string `json:"cpu"`
	Memory string `json:"memory"`
}

type packageControllerBlock struct {
	packageImage
	DisableWebhooks bool     `json:"disableWebhooks"`
	Env             []string `json:"env"`
	Resources       struct {
		Requests packageResources `json:"requests"`
		Limits   packageResources `json:"limits"`
	} `json:"resources"`
}

type packageCronJobBlock struct {
	packageImage
	Disable bool `json:"disable"`
}

// packageBlocks leaves a workload cluster to cluster-extras, which refuses its blocks whole.
func packageBlocks(p *pass) {
	if packages := p.spec.Packages; packages != nil && (p.Cluster.SelfManaged() || p.waives("cluster-extras")) {
		readBlock[packageControllerBlock](p, specPath, "packages.controller", rawJSON(packages.Controller), p.report)
		readBlock[packageCronJobBlock](p, specPath, "packages.cronjob", rawJSON(packages.CronJob), p.report)
	}
}
