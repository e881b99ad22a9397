# The same five rules as in rules.ember.
package main

deny contains sprintf("%s would be destroyed", [resource.address]) if {
	some resource in input.resource_changes
	resource.type == "aws_s3_bucket"
	"delete" in resource.change.actions
}

deny contains sprintf("%s needs an owner", [resource.address]) if {
	some resource in input.resource_changes
	resource.change.after != null
	not resource.change.after.tags.owner
}

deny contains sprintf("%s is public", [resource.address]) if {
	some resource in input.resource_changes
	resource.type == "aws_s3_bucket"
	resource.change.after.acl == "public-read"
}

deny contains sprintf("%s is not encrypted", [resource.address]) if {
	some resource in input.resource_changes
	resource.type == "aws_ebs_volume"
	resource.change.after.encrypted != true
}

deny contains sprintf("%s opens SSH", [resource.address]) if {
	some resource in input.resource_changes
	resource.type == "aws_security_group"
	some rule in resource.change.after.ingress
	"0.0.0.0/0" in rule.cidr_blocks
	rule.from_port <= 22
	rule.to_port >= 22
}
