-- Makes the documents of the `policy` group. A few of them break each rule.
local documents = {}

local DEPLOYMENT = [[
apiVersion: apps/v1
kind: Deployment
metadata:
  name: service-$number
  namespace: production
  labels:
    app.kubernetes.io/name: service-$number
    $label: payments
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: service-$number
  template:
    metadata:
      labels:
        app.kubernetes.io/name: service-$number
    spec:
      hostNetwork: $host_network
      containers:
        - name: server
          image: registry.example.com/service-$number:$tag
          args: ["--listen", ":8080"]
          ports:
            - containerPort: 8080
          env:
            - name: LOG_LEVEL
              value: info
            - name: DATABASE_PASSWORD
              valueFrom:
                secretKeyRef: {name: database, key: password}
          readinessProbe:
            httpGet:
              path: /ready
              port: 8080
          resources:
            limits:
              cpu: 500m
              memory: 256Mi
        - name: proxy
          image: registry.example.com/proxy:2.4.1
          securityContext:
            privileged: $privileged
          resources:
            $bound:
              memory: 64Mi
]]

-- The first breaks every rule.
function documents.manifest(number)
  local function every(period, bad, good) return number % period == 1 and bad or good end
  return (DEPLOYMENT:gsub("%$([%a_]+)", {
    number = number,
    label = every(29, "tier", "team"),
    host_network = every(31, "true", "false"),
    tag = every(37, "latest", "1.8." .. number),
    privileged = every(41, "true", "false"),
    bound = every(43, "requests", "limits"),
  }))
end

-- Each type of resource, and its attributes.
local RESOURCES = {
  { "aws_s3_bucket", [["acl":"$acl","bucket":"store-$number","bucket_prefix":null,"force_destroy":false,
    "versioning":[{"enabled":true,"mfa_delete":false}],"timeouts":null]] },
  { "aws_ebs_volume", [["availability_zone":"eu-west-1a","encrypted":$encrypted,"final_snapshot":false,"iops":3000,
    "multi_attach_enabled":null,"outpost_arn":null,"size":$number,"type":"gp3"]] },
  { "aws_security_group", [["description":"Traffic to service $number","name":"service-$number","ingress":[
    {"cidr_blocks":["0.0.0.0/0"],"from_port":443,"to_port":443,"protocol":"tcp","security_groups":[],"self":false},
    {"cidr_blocks":["$block"],"from_port":22,"to_port":22,"protocol":"tcp","security_groups":[],"self":false}],
    "revoke_rules_on_delete":false]] },
  { "aws_instance", [["ami":"ami-0c55b159cbfafe1f0","instance_type":"m6i.large","hibernation":null,"monitoring":true,
    "root_block_device":[{"delete_on_termination":true,"volume_size":40}],"source_dest_check":true]] },
}
local VALUES = [[{$attributes,"tags":{"Name":"service-$number","$owner":"payments"}}]]
local HEAD = [["address":"$type.r$number","mode":"managed","type":"$type","name":"r$number",
  "provider_name":"registry.terraform.io/hashicorp/aws"]]
local PLANNED = [[{$head,"schema_version":1,"values":$values,"sensitive_values":{"tags":{}}}]]
local CHANGE = [[{$head,"change":{"actions":[$actions],"before":null,"after":$values,
  "after_unknown":{"arn":true,"id":true,"tags":{}},"before_sensitive":false,"after_sensitive":{"tags":{}}}}]]

-- A plan of at least that size, on one line, as `terraform show -json` writes it.
function documents.plan(bytes)
  local planned, changes, size = {}, {}, 0
  while size < bytes do
    local number = #changes + 1
    local function every(period, bad, good) return number % period == 1 and bad or good end
    local resource = RESOURCES[number % #RESOURCES + 1]
    local fields = {
      number = number,
      type = resource[1],
      acl = every(97, "public-read", "private"),
      encrypted = every(101, "null", "true"),
      block = every(103, "0.0.0.0/0", "10.0.0.0/8"),
      owner = every(107, "group", "owner"),
      actions = every(109, '"delete","create"', '"create"'),
    }
    local function filled(template) return (template:gsub("\n *", ""):gsub("%$(%a+)", fields)) end
    fields.attributes = filled(resource[2])
    fields.head, fields.values = filled(HEAD), filled(VALUES)
    planned[number], changes[number] = filled(PLANNED), filled(CHANGE)
    size = size + #planned[number] + #changes[number]
  end
  return ('{"format_version":"1.2","planned_values":{"root_module":{"resources":[%s]}},"resource_changes":[%s]}\n')
    :format(table.concat(planned, ","), table.concat(changes, ","))
end

return documents
