package assign

// Fate is what an update does to a machine.
type Fate string

// The fates of a machine.
const (
	// Stays is a machine that keeps its role and its software.
	Stays Fate = "stays"
	// Joins is a free machine that is installed and takes a role.
	Joins Fate = "joins"
	// Leaves is a machine that gives up its role and is free afterwards.
	Leaves Fate = "leaves"
	// Reimaged is a machine that leaves, is installed anew, and joins again.
	Reimaged Fate = "reimaged"
	// Upgraded is a machine that gets a new version of Kubernetes where it stands.
	Upgraded Fate = "upgraded"
	// Waits is a machine whose group should roll, and has no spare to start with.
	Waits Fate = "waits"
)

// Change is what an update does to one machine, and why.
type Change struct {
	Hostname string
	// Role and Group are those after the update or, for a machine that leaves, before it.
	Role, Group string
	Fate        Fate
	// Causes is empty for a machine that stays.
	Causes []Cause
}

// Cause is a field whose change makes machines join, leave or roll.
type Cause struct {
	// Path is as in a finding. File and Line are those of the new config, and are zero if the value came from no file.
	Path string `json:"path"`
	File string `json:"file"`
	Line int    `json:"line"`
}
