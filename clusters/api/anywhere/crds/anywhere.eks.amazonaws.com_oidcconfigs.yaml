---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: oidcconfigs.anywhere.eks.amazonaws.com
spec:
  group: anywhere.eks.amazonaws.com
  names:
    kind: OIDCConfig
    listKind: OIDCConfigList
    plural: oidcconfigs
    singular: oidcconfig
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              clientId:
                type: string
              groupsClaim:
                type: string
              groupsPrefix:
                type: string
              issuerUrl:
                type: string
              requiredClaims:
                items:
                  properties:
                    claim:
                      type: string
                    value:
                      type: string
                  type: object
                type: array
              usernameClaim:
                type: string
              usernamePrefix:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
