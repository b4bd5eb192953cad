standIns:
- selector: app=db
  http:
    port: 8080
    path: /status
    body: '{"name": "{{ .metadata.name }}", "leader": {{ eq (ordinal .metadata.name) 0 }}}'
- selector: app=db
  http: {port: 8080, method: GET, path: /backups/*, status: 503, headers: {Retry-After: 5}, body: busy}
- selector: app=db
  tcp: {port: 6379, send: "+READY {{ .status.podIP }}\r\n"}
- selector: app=db
  exec: {command: "cli * ping", stdout: PONG}
- selector: app=db
  exec: {command: "cli *", stderr: unknown command, exitCode: 2}
- selector: app=db
  labels:
    role: '{{ if eq (ordinal .metadata.name) 0 }}leader{{ else }}follower{{ end }}'
  annotations:
    example.com/version: 1.10
