-- Loads documents with anchors and typed scalars, and dumps them back.
local lyaml = require "lyaml"
local documents = lyaml.load([[
defaults: &defaults
  replicas: 3
  ratio: 0.5
  enabled: yes
service:
  <<: *defaults
  name: "web"
  nothing: ~
  ports: [80, 0x1bb]
  script: |
    one
    two
---
- second document
]], { all = true })
local service = documents[1].service
print(service.replicas, service.ratio, service.enabled, service.nothing == lyaml.null, service.ports[2], service.script)
print(lyaml.dump { documents[2], { key = { 1, "two", true, "3" } } })

local list = {}
for index = 1, 300 do list[index] = { id = index, text = "line\n" .. index } end
local again = lyaml.load(lyaml.dump { list })
print(#again, again[300].id, again[300].text)
print(pcall(lyaml.load, "key: [unclosed"))
print(pcall(lyaml.load, "key: *unknown"))
