---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: awsiamconfigs.anywhere.eks.amazonaws.com
spec:
  group: anywhere.eks.amazonaws.com
  names:
    kind: AWSIamConfig
    listKind: AWSIamConfigList
    plural: awsiamconfigs
    singular: awsiamconfig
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
              awsRegion:
                type: string
              backendMode:
                items:
                  type: string
                type: array
              mapRoles:
                items:
                  properties:
                    groups:
                      items:
                        type: string
                      type: array
                    roleARN:
                      type: string
                    username:
                      type: string
                  type: object
                type: array
              mapUsers:
                items:
                  properties:
                    groups:
                      items:
                        type: string
                      type: array
                    userARN:
                      type: string
                    username:
                      type: string
                  type: object
                type: array
              partition:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
