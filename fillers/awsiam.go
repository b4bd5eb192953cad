package fillers

import (
	"errors"
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
)

// AWSIamFiller changes one AWSIamConfig. [WithAWSIamConfig] chooses which.
type AWSIamFiller = fill.Filler[anywhere.AWSIamConfig]

var awsIamConfigs = referredList[anywhere.AWSIamConfig, *anywhere.AWSIamConfig]{
	anywhere.AWSIamConfigKind, func(c *clusters.Config) *[]*anywhere.AWSIamConfig { return &c.AWSIamConfigs }, referToProvider,
}

var errNilMapping = errors.New("the mapping is nil")

// WithAWSIamConfig applies fillers to the AWSIamConfig of that name, adding it in the Cluster's
// namespace if there is none. The Cluster then refers to it, and to no other AWSIamConfig.
//
//	fillers.WithAWSIamConfig("iam", fillers.WithAWSIamAWSRegion("us-west-2"), fillers.WithAWSIamBackendMode("CRD"))
func WithAWSIamConfig(name string, fs ...AWSIamFiller) Filler { return awsIamConfigs.with(name, fs...) }

// RemoveAWSIamConfig drops an AWSIamConfig and the Cluster's ref to it.
func RemoveAWSIamConfig(name string) Filler { return awsIamConfigs.remove(name) }

// WithAWSIamAWSRegion sets the region, such as us-west-2.
func WithAWSIamAWSRegion(region string) AWSIamFiller {
	return fill.Set(func(a *anywhere.AWSIamConfig) { a.Spec.AWSRegion = region })
}

// WithAWSIamPartition sets the partition, such as aws-cn. The empty string means aws.
func WithAWSIamPartition(partition string) AWSIamFiller {
	return fill.Set(func(a *anywhere.AWSIamConfig) { a.Spec.Partition = partition })
}

// WithAWSIamBackendMode adds a place where mappings are looked up, EKSConfigMap or CRD, unless it is there already.
func WithAWSIamBackendMode(mode string) AWSIamFiller {
	return fill.Set(func(a *anywhere.AWSIamConfig) {
		put(&a.Spec.BackendMode, mode, func(m string) string { return m })
	})
}

// AddAWSIamRole builds the argument of [WithAWSIamMapRoles].
func AddAWSIamRole(arn, username string, groups []string) *anywhere.MapRoles {
	return &anywhere.MapRoles{RoleARN: arn, Username: username, Groups: groups}
}

// WithAWSIamMapRoles gives an IAM role a user name and groups. It replaces an earlier mapping of that role.
func WithAWSIamMapRoles(role *anywhere.MapRoles) AWSIamFiller {
	role = role.DeepCopy()
	return fill.Func(func(a *anywhere.AWSIamConfig) error {
		if role == nil {
			return errNilMapping
		}
		put(&a.Spec.MapRoles, *role, roleARN)
		return nil
	})
}

// AddAWSIamUser builds the argument of [WithAWSIamMapUsers].
func AddAWSIamUser(arn, username string, groups []string) *anywhere.MapUsers {
	return &anywhere.MapUsers{UserARN: arn, Username: username, Groups: groups}
}

// WithAWSIamMapUsers gives an IAM user a user name and groups. It replaces an earlier mapping of that user.
func WithAWSIamMapUsers(user *anywhere.MapUsers) AWSIamFiller {
	user = user.DeepCopy()
	return fill.Func(func(a *anywhere.AWSIamConfig) error {
		if user == nil {
			return errNilMapping
		}
		put(&a.Spec.MapUsers, *user, userARN)
		return nil
	})
}

// RemoveAWSIamMapping drops the mapping of the role or user with that ARN.
func RemoveAWSIamMapping(arn string) AWSIamFiller {
	return fill.Func(func(a *anywhere.AWSIamConfig) error {
		var mapped []string
		for _, role := range a.Spec.MapRoles {
			mapped = append(mapped, role.RoleARN)
		}
		for _, user := range a.Spec.MapUsers {
			mapped = append(mapped, user.UserARN)
		}
		if !slices.Contains(mapped, arn) {
			return notFound("mapping of", arn, mapped)
		}
		a.Spec.MapRoles = slices.DeleteFunc(a.Spec.MapRoles, func(r anywhere.MapRoles) bool { return r.RoleARN == arn })
		a.Spec.MapUsers = slices.DeleteFunc(a.Spec.MapUsers, func(u anywhere.MapUsers) bool { return u.UserARN == arn })
		return nil
	})
}

func roleARN(r anywhere.MapRoles) string { return r.RoleARN }

func userARN(u anywhere.MapUsers) string { return u.UserARN }
