{{- $namespace := include "belay.sandboxes" . }}
{{- if eq $namespace .Release.Namespace }}
{{- fail "sandbox.namespace must not be the release's own: whoever may make pods there can read its secrets" }}
{{- end }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace }}
  labels:
    {{- include "belay.labels" . | nindent 4 }}
    pod-security.kubernetes.io/enforce: restricted
---
# With no rules, nothing gets in or out. Belay reaches its guests through the API server.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: no-network
  namespace: {{ $namespace }}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
{{- with .Values.sandbox.quota }}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: sandboxes
  namespace: {{ $namespace }}
spec:
  hard: {{ toJson . }}
{{- end }}
