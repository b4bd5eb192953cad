#!/usr/bin/env bash
# Prints the sample operator's install manifest. It makes the changes that kubebuilder leaves to
# kustomize: the namespace, the conversion webhook, and the annotations that ask cert-manager for the CA.
set -euo pipefail
cd "$(dirname "$0")/../suites/operator/config"

inject='    cert-manager.io/inject-ca-from: memcached-system/serving-cert'

echo '# Code generated from ../config by make generate. DO NOT EDIT.'
cat crd/bases/*_memcachedfleets.yaml
awk -v inject="$inject" '
	{ print }
	/^  annotations:$/ { print inject }
	/^spec:$/ {
		print "  conversion:"
		print "    strategy: Webhook"
		print "    webhook:"
		print "      clientConfig:"
		print "        service: {name: webhook-service, namespace: memcached-system, path: /convert}"
		print "      conversionReviewVersions: [v1]"
	}' crd/bases/*_memcacheds.yaml
cat rbac/role.yaml manager/manager.yaml
awk -v inject="$inject" '
	{ sub(/namespace: system$/, "namespace: memcached-system"); print }
	/^metadata:$/ { print "  annotations:"; print inject }' webhook/manifests.yaml
