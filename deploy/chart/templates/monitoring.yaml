{{- with .Values.monitoring }}
{{- if .dashboard }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-dashboard
  labels: {grafana_dashboard: "1"}
data:
  belay.json: {{ $.Files.Get "files/dashboard.json" | quote }}
{{- end }}
{{- if .operator }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $.Release.Name }}
  labels: {{ toJson .labels }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "belay.labels" $ | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      authorization: {credentials: {{ toJson .token }}}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $.Release.Name }}
  labels: {{ toJson .labels }}
spec:
  {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- end }}
