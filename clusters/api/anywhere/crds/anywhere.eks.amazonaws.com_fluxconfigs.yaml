---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fluxconfigs.anywhere.eks.amazonaws.com
spec:
  group: anywhere.eks.amazonaws.com
  names:
    kind: FluxConfig
    listKind: FluxConfigList
    plural: fluxconfigs
    singular: fluxconfig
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
              branch:
                type: string
              clusterConfigPath:
                type: string
              git:
                properties:
                  repositoryUrl:
                    type: string
                  sshKeyAlgorithm:
                    type: string
                type: object
              github:
                properties:
                  owner:
                    type: string
                  personal:
                    type: boolean
                  repository:
                    type: string
                type: object
              systemNamespace:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
