- id: auditctl-catalog
  name: auditctl (action catalogs)
  description: Refuse an action catalog that is malformed, or that does not meet the policy in `args`.
  entry: agent-auditctl inspect --kind catalog --allow trust/unsigned
  language: python
  files: '((?<![A-Za-z])(?i:catalogs?|actions)|Catalogs?|Actions)(?![a-z])[^/]*\.(?i:json)$'
  require_serial: true
