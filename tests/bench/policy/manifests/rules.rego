# The same five rules as in rules.ember.
package main

name := input.metadata.name

pod := input.spec.template.spec if input.kind == "Deployment"

deny contains sprintf("%s needs a team label", [name]) if {
	input.kind == "Deployment"
	not input.metadata.labels.team
}

deny contains sprintf("%s uses the host's network", [name]) if pod.hostNetwork

deny contains sprintf("%s/%s is privileged", [name, container.name]) if {
	some container in pod.containers
	container.securityContext.privileged
}

deny contains sprintf("%s/%s uses the tag latest", [name, container.name]) if {
	some container in pod.containers
	endswith(container.image, ":latest")
}

deny contains sprintf("%s/%s needs a memory limit", [name, container.name]) if {
	some container in pod.containers
	not container.resources.limits.memory
}
