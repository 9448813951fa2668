# Belay's image, built from deploy/Dockerfile. Give each version a tag of its own.
image: ""
imagePullSecrets: [] # names of Secrets, which have to be in the sandboxes' namespace too

# The address that users reach Belay at.
url: ""

# A Secret of yours. Each of its keys becomes a variable: BELAY_DATABASE_URL, BELAY_SEALING_KEY
# and BELAY_TOKEN, and any of the bucket's, Temporal's, the providers' and sign-in's.
secret: belay
blobURL: "" # as in s3://BUCKET/PREFIX?endpoint=https://s3.internal
temporal:
  address: "" # HOST:PORT, or tls://HOST:PORT
  namespace: default
  queue: belay

config: {} # the owner's config.yaml
team: {} # team.yaml
env: [] # more variables, as a container has them
volumes: [] # and more volumes, for certificates or a team's folders
volumeMounts: []
serviceAccountAnnotations: {} # for a role at the object store

api:
  replicas: 2
  resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 1Gi}}

worker:
  replicas: 3
  slots: 16
  graceSeconds: 120 # for steps to end, when a worker is stopped
  resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 2Gi}}

sandbox:
  image: "" # what commands run in; internal/sandbox/docker/Dockerfile builds the usual one
  namespace: "" # RELEASE-sandboxes unless set. The chart makes it
  runtimeClass: ""
  pool: 2
  keep: 30m
  network: fence
  volumesClaim: ""
  placement: {} # affinity, nodeSelector, priorityClassName and tolerations
  quota: {pods: 200} # a ResourceQuota's `hard`

ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: "" # for the host of `url` and, with config.previews.domain, all names under that

monitoring:
  operator: false # a PodMonitor and a PrometheusRule, for the Prometheus Operator
  labels: {} # that your Prometheus selects them by
  token: {name: belay-metrics, key: token} # a Secret with a token of the scope admin
  dashboard: true # a ConfigMap for Grafana's sidecar
